package nav2

import (
	"math"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// A progress follows the robot along a path, so that it is not mistaken where the path crosses itself.
type progress struct {
	robot              *robot
	port, search, base *bt.Port
	path               path
	reached            int
}

func (r *robot) newProgress(b *bt.Builder, port string) *progress {
	p := &progress{robot: r, port: b.Port(port), search: b.Port(searchPort.Name), base: b.Port(baseFramePort.Name)}
	b.AtEnd(func() { p.reached = 0 })
	r.frames.Listen()
	return p
}

var searchPort = floatPort("max_robot_pose_search_dist", "-1",
	"How far along the path to look for the robot, from where it last was; all of it if negative.")

// read takes in the path, and reports whether it has any poses.
func (p *progress) read(n *bt.Node) bool {
	changed, err := p.path.read(p.port.Value())
	if err != nil {
		n.Abort(err)
	}
	if changed {
		p.reached = 0
	}
	return !p.path.empty()
}

func (p *progress) robotPose(n *bt.Node) geometry.Pose {
	return p.robot.pose(n, optionalText(p.base), p.path.frame())
}

func (p *progress) advance(to geometry.Pose, angleWeight float64) int {
	within := p.search.Float()
	if within < 0 || math.IsInf(within, 1) {
		p.reached, within = 0, math.Inf(1)
	}
	p.reached = p.path.nearest(to, p.reached, within, angleWeight)
	return p.reached
}

func (r *robot) isGoalNearbyType() *bt.Manifest {
	return &bt.Manifest{
		Tag: "IsGoalNearby", Kind: bt.KindCondition,
		Description: "Succeeds if little of the path is left ahead of the robot.",
		Ports: []bt.PortInfo{
			messagePort("path", bt.In, pathType, "The path."),
			floatPort("proximity_threshold", "1", "In metres."),
			searchPort, globalFramePort, baseFramePort,
		},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			p := r.newProgress(b, "path")
			threshold := b.Port("proximity_threshold")
			return bt.TickFunc(func(n *bt.Node) bt.Status {
				return bt.SuccessIf(p.read(n) && p.path.remaining(p.advance(p.robotPose(n), 0)) < threshold.Float())
			}), nil
		},
	}
}

func (r *robot) truncatePathLocalType() *bt.Manifest {
	return &bt.Manifest{
		Tag: "TruncatePathLocal", Kind: bt.KindAction, Traits: bt.Traits{Instant: true},
		Description: "Writes the part of a path that is around the robot.",
		Ports: []bt.PortInfo{
			messagePort("input_path", bt.In, pathType, "The path."),
			messagePort("output_path", bt.Out, pathType, "The part of it."),
			messagePort("pose", bt.In, poseType, "In place of the robot's pose, in the path's frame."),
			floatPort("distance_forward", "8", "In metres; all of it if negative."),
			floatPort("distance_backward", "4", "In metres."),
			floatPort("angular_distance_weight", "0", "Metres per radian, in finding the nearest pose."),
			floatPort("transform_tolerance", "", "Ignored; see the parameter tf_max_age."),
			searchPort, baseFramePort,
		},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			p := r.newProgress(b, "input_path")
			return &truncatePathLocal{
				progress: p, output: b.Port("output_path"), pose: b.Port("pose"), weight: b.Port("angular_distance_weight"),
				forward: b.Port("distance_forward"), backward: b.Port("distance_backward"),
			}, nil
		},
	}
}

type truncatePathLocal struct {
	*progress
	output, pose              *bt.Port
	forward, backward, weight *bt.Port

	cut     cut // that written is, so that a steady tick builds no message
	written script.Value
}

type cut struct {
	path        script.Value
	first, last int
}

func (t *truncatePathLocal) Tick(n *bt.Node) bt.Status {
	if !t.read(n) {
		t.output.Set(t.path.message)
		return bt.Success
	}
	at := t.advance(t.centre(n), t.weight.Float())
	first, last := at, len(t.path.poses)
	for first > 0 && t.path.along[at]-t.path.along[first-1] <= t.backward.Float() {
		first--
	}
	if forward := t.forward.Float(); forward >= 0 {
		last = t.path.beyond(at, forward)
	}
	if c := (cut{t.path.message, first, last}); c != t.cut {
		t.cut, t.written = c, t.path.withItems(t.path.items()[first:last])
	}
	t.output.Set(t.written)
	return bt.Success
}

func (t *truncatePathLocal) centre(n *bt.Node) geometry.Pose {
	if !t.pose.IsSet() {
		return t.robotPose(n)
	}
	pose, _, err := geometry.PoseOf(t.pose.Value())
	if err != nil {
		n.Abort(err)
	}
	return pose
}
