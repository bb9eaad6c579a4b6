package nav2

import "github.com/btexec/btexec/pkg/bt"

func (r *robot) cancelTypes() []*bt.Manifest {
	return []*bt.Manifest{
		r.cancelType("CancelControl", "follow_path"),
		r.cancelType("CancelSpin", "spin"),
		r.cancelType("CancelWait", "wait"),
		r.cancelType("CancelBackUp", "backup"),
		r.cancelType("CancelDriveOnHeading", "drive_on_heading"),
		r.cancelType("CancelAssistedTeleop", "assisted_teleop"),
		r.cancelType("CancelComputeAndTrackRoute", "compute_and_track_route"),
	}
}

// cancelType returns a leaf that cancels our own goals on a server. Nav2's cancels everyone's.
func (r *robot) cancelType(tag, server string) *bt.Manifest {
	return &bt.Manifest{
		Tag: tag, Kind: bt.KindAction, Description: "Cancels the goals that this executor has on " + server + ".",
		Ports: []bt.PortInfo{
			{Name: "server_name", Type: bt.TypeString, Default: server},
			{Name: "server_timeout", Description: "Ignored; see the parameter cancel_timeout."},
		},
		Traits: bt.Traits{Declared: true, Instant: true},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			name := b.Port("server_name")
			return bt.TickFunc(func(n *bt.Node) bt.Status {
				if r.live() {
					r.cancel(n, name.Text())
				}
				return bt.Success
			}), nil
		},
	}
}

func (r *robot) cancel(n *bt.Node, server string) {
	server, err := r.node.ResolveAction(server)
	if err != nil {
		n.Abort(err)
	}
	for g := range r.executor.Goals().Goals() {
		if g.Server.Name() == server && !g.Halted() {
			g.Cause = n.Name() + " cancelled it"
			g.Halt()
		}
	}
}
