package nav2

import (
	"math"

	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
)

// isStoppedType returns the node that Kilted calls IsStopped, and Lyrical CheckStopStatus.
func (r *robot) isStoppedType(tag string) *bt.Manifest {
	return &bt.Manifest{
		Tag: tag, Kind: bt.KindAction,
		Description: "Fails while the robot moves, and succeeds once it has stood still for a while.",
		Ports: []bt.PortInfo{
			floatPort("velocity_threshold", "0.01", "In m/s and rad/s."),
			floatPort("duration_stopped", "1000", "In milliseconds."),
		},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			s := &isStopped{
				robot:     r,
				threshold: number{b.Port("velocity_threshold"), notNegative}, duration: number{b.Port("duration_stopped"), notNegative},
			}
			r.listenToOdometry()
			b.Attach(s)
			b.Keep(&s.still)
			b.AtEnd(s.still.Stop)
			if err := s.threshold.check(); err != nil {
				return nil, err
			}
			return s, s.duration.check()
		},
	}
}

type isStopped struct {
	robot               *robot
	threshold, duration number
	still               bt.Timer
}

func (s *isStopped) Tick(n *bt.Node) bt.Status {
	v, err := s.robot.velocity()
	if err != nil {
		n.Abort(err)
	}
	if max(math.Abs(v.x), math.Abs(v.y), math.Abs(v.turn)) >= s.threshold.get(n) {
		s.still.Stop()
		return bt.Failure
	}
	if !s.still.Started() {
		s.still.Start(seconds(s.duration.get(n) / 1000))
	}
	if !s.still.Expired() {
		return bt.Running
	}
	s.still.Stop()
	return bt.Success
}

func (s *isStopped) Halt(*bt.Node) { s.still.Stop() }

// Prepare implements leaf.Preparer.
func (s *isStopped) Prepare() leaf.Need {
	if _, err := s.robot.velocity(); err != nil {
		return leaf.Need{What: err.Error()}
	}
	return leaf.Need{}
}
