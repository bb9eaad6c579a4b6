package nav2

import (
	"math"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// A robot is what the nodes know of the world. It subscribes to a topic when a node that needs it is built.
type robot struct {
	frames   *tf.Frames
	node     *ros.Node // nil in the tools that tick a tree without ROS
	executor *executor.Executor

	odometry                *ros.Subscription
	velocities              []velocity // of the last smoothing period
	goalUpdate, goalsUpdate update
	measured                path // by path_remaining, last
	passed                  int  // the pose of that path which was nearest to the robot

	pauseServices []string                 // that are offered
	pausable      []*pauseResumeController // that are running
}

func (r *robot) live() bool { return r.node != nil }

// setting returns one of bt_navigator's parameters, or its usual value where the node does not have it.
func setting[T any](r *robot, parameter string, usual T) T {
	if !r.live() || r.node.Params().Get(parameter) == nil {
		return usual
	}
	return ros.ParamAs[T](r.node.Params(), parameter)
}

// pose returns where one frame is in another, or aborts the tick because that is unknown.
func (r *robot) pose(n *bt.Node, frame, within string) geometry.Pose {
	pose, err := r.frames.Lookup(frame, within)
	if err != nil {
		n.Abort(err)
	}
	return pose
}

type velocity struct {
	at         ros.Elapsed
	stamp      ros.Time
	x, y, turn float64
}

type odometry struct {
	Header struct{ Stamp ros.Stamp }
	Twist  struct {
		Twist struct{ Linear, Angular geometry.Vector }
	}
}

func (r *robot) listenToOdometry() {
	if !r.live() || r.odometry != nil {
		return
	}
	smoothing := setting(r, "filter_duration", 300*time.Millisecond)
	var err error
	r.odometry, err = ros.Listen(r.node, setting(r, "odom_topic", "odom"), "nav_msgs/msg/Odometry", func(m odometry) {
		v, turn, now := m.Twist.Twist.Linear, m.Twist.Twist.Angular.Z, r.node.Elapsed()
		if !math.IsNaN(v.X + v.Y + turn) {
			r.velocities = slices.DeleteFunc(r.velocities, func(old velocity) bool { return now.Sub(old.at) > smoothing })
			r.velocities = append(r.velocities, velocity{now, m.Header.Stamp.Time(), v.X, v.Y, turn})
		}
	})
	if err != nil {
		r.node.Log().Error(err.Error())
	}
}

// speed returns the size of the mean recent velocity, and 0 before there is any.
func (r *robot) speed() float64 {
	var x, y float64
	for _, v := range r.velocities {
		x, y = x+v.x, y+v.y
	}
	return math.Hypot(x, y) / float64(max(len(r.velocities), 1))
}

// velocity returns the newest velocity. It is unknown once the odometry has been silent for a second.
func (r *robot) velocity() (velocity, error) {
	last := len(r.velocities) - 1
	if last < 0 || r.node.Elapsed().Sub(r.velocities[last].at) > time.Second {
		return velocity{}, &leaves.UnknownError{Cause: "no message on odom within 1s"}
	}
	return r.velocities[last], nil
}

// braking() is the sharpest recent drop in forward velocity, in m/s².
func (r *robot) braking([]script.Value) (script.Value, error) {
	if _, err := r.velocity(); err != nil {
		return script.Value{}, err
	}
	sharpest := 0.0
	for i, v := range r.velocities[1:] {
		if before := r.velocities[i]; v.stamp > before.stamp {
			sharpest = max(sharpest, (before.x-v.x)/v.stamp.Sub(before.stamp).Seconds())
		}
	}
	return script.Float(sharpest), nil
}

// An odometer measures the straight distance from where the robot was.
type odometer struct {
	robot        *robot
	distance     number
	base, global *bt.Port
	from         geometry.Vector
}

var odometerPorts = []bt.PortInfo{floatPort("distance", "1", "In metres."), globalFramePort, baseFramePort}

func (r *robot) newOdometer(b *bt.Builder) (*odometer, error) {
	o := &odometer{
		robot: r, distance: number{b.Port("distance"), notNegative},
		base: b.Port(baseFramePort.Name), global: b.Port(globalFramePort.Name),
	}
	b.Keep(&o.from.X, &o.from.Y)
	r.frames.Listen()
	return o, o.distance.check()
}

func (o *odometer) position(n *bt.Node) geometry.Vector {
	return o.robot.pose(n, optionalText(o.base), optionalText(o.global)).Position
}

func (o *odometer) restart(n *bt.Node) { o.from = o.position(n) }
func (o *odometer) reached(n *bt.Node) bool {
	return o.position(n).Distance(o.from) >= o.distance.get(n)
}
