package nav2

import (
	"errors"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

func (r *robot) pathLongerOnApproachType() *bt.Manifest {
	return &bt.Manifest{
		Tag: "PathLongerOnApproach", Kind: bt.KindDecorator,
		Description: "Runs its child when, near the goal, the path to it becomes much longer; otherwise succeeds.",
		Ports: []bt.PortInfo{
			messagePort("path", bt.In, pathType, "The current path."),
			floatPort("prox_len", "3", "A path shorter than this, in metres, is near the goal."),
			floatPort("length_factor", "2", "How many times longer the new path must be."),
		},
		Traits: bt.Traits{Declared: true},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			d := &pathLongerOnApproach{robot: r, path: b.Port("path"), near: b.Port("prox_len"), factor: b.Port("length_factor")}
			b.Keep(&d.accepted, &d.flip, &d.detour)
			b.AtEnd(func() {
				d.accepted, d.detour = script.Value{}, false
				d.flip.Stop()
			})
			return d, nil
		},
	}
}

type pathLongerOnApproach struct {
	robot              *robot
	path, near, factor *bt.Port
	accepted           script.Value // the path that a new one is compared with
	detour             bool

	// flip stands in for the paths when there is no robot, so that a verifier tries both answers.
	flip bt.Timer

	old, current path // read out of accepted and the port
}

func (d *pathLongerOnApproach) Tick(n *bt.Node) bt.Status {
	if d.robot.live() {
		d.detour = d.isDetour(n)
	} else if !d.flip.Pending() {
		d.detour = d.flip.Started() && !d.detour
		d.flip.Start(forever)
	}
	status := bt.Success
	if d.detour {
		status = n.Child(0).Tick()
	}
	if status.Completed() {
		d.accepted, d.detour = d.path.Value(), false
	}
	return status
}

func (d *pathLongerOnApproach) isDetour(n *bt.Node) bool {
	old, current := &d.old, &d.current
	_, errOld := old.read(d.accepted)
	_, errCurrent := current.read(d.path.Value())
	if err := errors.Join(errOld, errCurrent); err != nil {
		n.Abort(err)
	}
	return !old.empty() && !current.empty() && len(old.poses) != len(current.poses) && old.end() == current.end() &&
		old.remaining(0) < d.near.Float() && current.remaining(0) > d.factor.Float()*old.remaining(0)
}
