package tf

import (
	"bytes"
	"math"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// Limits on the frame tree, far above those of real robots.
const (
	maxFrames = 10_000
	maxDepth  = 1000 // as in tf2
)

// A buffer holds the newest transform of each frame, and the history of those that move.
type buffer struct {
	frames map[string]*frame
	maxAge time.Duration
	faults faults
}

type frame struct {
	name   string
	parent *frame        // nil for a root
	pose   geometry.Pose // within parent
	valid  bool
	static bool
	stamp  ros.Time // 0 if the publisher gives none
	seen   ros.Elapsed

	history history
}

// A moment is now by the two clocks that a transform's age is measured with.
type moment struct {
	time    ros.Time    // compares with stamps
	elapsed ros.Elapsed // compares with times of arrival
}

// age goes by the stamp, and also by arrival because localizers stamp transforms ahead of time.
func (f *frame) age(now moment) time.Duration {
	if f.stamp == 0 {
		return now.elapsed.Sub(f.seen)
	}
	return max(now.elapsed.Sub(f.seen), now.time.Sub(f.stamp))
}

// frame returns the frame of that name, adding it if there is room. tf2 ignores a leading slash.
func (b *buffer) frame(name []byte) *frame {
	name = bytes.TrimPrefix(name, []byte("/"))
	f := b.frames[string(name)]
	if f == nil && len(name) > 0 && len(b.frames) < maxFrames {
		f = &frame{name: string(name)}
		b.frames[f.name] = f
	}
	return f
}

// add takes in a tf2_msgs/msg/TFMessage. It allocates only for a new frame, and while a history fills.
func (b *buffer) add(payload []byte, static bool, now moment) error {
	const smallestTransform = 8 + 4 + 4 + 7*8
	r := rosmsg.NewReader(payload)
	number := func() float64 { return math.Float64frombits(r.Uint(8)) }
	for range r.Count(smallestTransform) {
		stamp := ros.Stamp{Sec: int32(r.Int(4)), Nanosec: uint32(r.Uint(4))}.Time()
		parentName, childName := r.Text(), r.Text()
		pose := geometry.Pose{
			Position:    geometry.Vector{X: number(), Y: number(), Z: number()},
			Orientation: geometry.Quaternion{X: number(), Y: number(), Z: number(), W: number()},
		}
		if r.Err() != nil {
			break
		}
		parent, f := b.frame(parentName), b.frame(childName)
		if parent == nil || f == nil || f == parent {
			continue
		}
		pose, valid := pose.Normalized()
		overtaken := !static && !f.static && stamp < f.stamp && f.age(now) <= b.maxAge
		if !overtaken {
			if f.parent != parent || stamp < f.stamp {
				f.history.clear()
			}
			f.parent, f.static, f.stamp, f.seen = parent, static, stamp, now.elapsed
			f.pose, f.valid = pose, valid
		}
		if valid && !static && f.parent == parent {
			f.history.add(sample{stamp, pose})
		}
	}
	return r.Err()
}

// dropMoving forgets all but the static transforms.
func (b *buffer) dropMoving() {
	for _, f := range b.frames {
		if !f.static {
			*f = frame{name: f.name}
		}
	}
}

// lookup returns the pose of one frame within another. Only the transforms between the two count.
func (b *buffer) lookup(name, within string, now moment) (geometry.Pose, error) {
	return b.lookupAt(name, within, now, 0)
}

// lookupAt is lookup for a time, of which 0 stands for the newest transforms.
func (b *buffer) lookupAt(name, within string, now moment, stamp ros.Time) (geometry.Pose, error) {
	name, within = strings.TrimPrefix(name, "/"), strings.TrimPrefix(within, "/")
	if name == within {
		return geometry.Identity, nil
	}
	var ends [2]climber
	for i, name := range [...]string{name, within} {
		f := b.frames[name]
		if f == nil {
			return geometry.Pose{}, b.faults.of(unnamed, name, "", 0)
		}
		if !ends[i].start(f) {
			return geometry.Pose{}, b.faults.of(looped, name, "", 0)
		}
	}
	if ends[0].root != ends[1].root {
		return geometry.Pose{}, b.faults.of(unconnected, name, within, 0)
	}
	for ends[0].at != ends[1].at {
		deeper := &ends[0]
		if ends[1].depth > deeper.depth {
			deeper = &ends[1]
		}
		f := deeper.at
		if !f.valid {
			return geometry.Pose{}, b.faults.of(malformed, f.parent.name, f.name, 0)
		}
		if !f.static && f.age(now) > b.maxAge {
			return geometry.Pose{}, b.faults.of(tooOld, f.parent.name, f.name, b.maxAge)
		}
		pose, known := f.pose, true
		if stamp != 0 && !f.static && f.stamp != 0 {
			pose, known = f.history.at(stamp, b.maxAge)
		}
		if !known {
			return geometry.Pose{}, unknown("the transform from %s to %s is not known at the pose's stamp, %.3f; its newest is of %.3f",
				f.parent.name, f.name, stamp.Seconds(), f.stamp.Seconds())
		}
		deeper.pose, deeper.at = pose.Apply(deeper.pose), f.parent
		deeper.depth--
	}
	return ends[1].pose.Inverse().Apply(ends[0].pose), nil
}

// A climber is on its way from a frame to the root.
type climber struct {
	at, root *frame
	depth    int
	pose     geometry.Pose // of the frame it started from, within at
}

// start reports whether the frame has a root.
func (c *climber) start(f *frame) bool {
	for *c = (climber{at: f, root: f, pose: geometry.Identity}); c.root.parent != nil; c.root = c.root.parent {
		if c.depth++; c.depth > maxDepth {
			return false
		}
	}
	return true
}
