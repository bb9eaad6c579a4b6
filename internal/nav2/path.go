package nav2

import (
	"fmt"
	"math"
	"slices"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/script"
)

// A path is a nav_msgs/msg/Path with its poses read out.
type path struct {
	message script.Value
	poses   []geometry.Pose
	along   []float64 // the distance from the start to each pose
}

// read makes p the given message, and reports whether that is another one. None is an empty path.
func (p *path) read(message script.Value) (changed bool, err error) {
	if message.Equal(p.message) {
		p.message = message // so that the next comparison is of pointers
		return false, nil
	}
	*p = path{}
	list := message.Get("poses")
	if list.Kind() != script.KindList && message.Kind() != script.KindNone {
		return true, fmt.Errorf("%.60s is not a %s", message.String(), pathType)
	}
	next := path{message, make([]geometry.Pose, len(list.Items())), make([]float64, len(list.Items()))}
	for i, item := range list.Items() {
		if next.poses[i], _, err = geometry.PoseOf(item); err != nil {
			return true, err
		}
		if i > 0 {
			next.along[i] = next.along[i-1] + next.poses[i].Position.Distance(next.poses[i-1].Position)
		}
	}
	*p = next
	return true, nil
}

func (p *path) frame() string         { return p.message.Get("header", "frame_id").Text() }
func (p *path) items() []script.Value { return p.message.Get("poses").Items() }
func (p *path) empty() bool           { return len(p.poses) == 0 }
func (p *path) end() geometry.Pose    { return p.poses[len(p.poses)-1] }

// remaining returns the length of a path that is not empty, from one pose on.
func (p *path) remaining(from int) float64 { return p.along[len(p.along)-1] - p.along[from] }

// beyond returns the first pose that is more than a distance further on, or the number of poses.
func (p *path) beyond(from int, distance float64) int {
	i := from + 1
	for i < len(p.along) && p.along[i]-p.along[from] <= distance {
		i++
	}
	return i
}

// nearest returns the pose that is nearest to a given one, among those up to a distance on from a
// pose. A difference of one radian counts as angleWeight metres. Of equals, the last wins.
func (p *path) nearest(to geometry.Pose, from int, within, angleWeight float64) int {
	best, least := from, math.Inf(1)
	for i, pose := range p.poses[from:p.beyond(from, within)] {
		d := pose.Position.Distance(to.Position)
		if angleWeight != 0 {
			d = math.Hypot(d, angleWeight*pose.Orientation.Angle(to.Orientation))
		}
		if d <= least {
			best, least = from+i, d
		}
	}
	return best
}

// with returns a record with one field replaced.
func with(record script.Value, field string, value script.Value) script.Value {
	if record.Get(field).Kind() == script.KindNone {
		return record
	}
	values := slices.Clone(record.Items())
	values[slices.Index(record.Shape().Fields, field)] = value
	return script.Record(record.Shape(), values...)
}

func (p *path) withItems(items []script.Value) script.Value {
	return with(p.message, "poses", script.List(items...))
}
