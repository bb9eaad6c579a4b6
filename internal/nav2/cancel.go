package nav2

import (
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
)

func cancelTypes() []*bt.Manifest {
	return []*bt.Manifest{
		cancelType("CancelControl", "follow_path"),
		cancelType("CancelSpin", "spin"),
		cancelType("CancelWait", "wait"),
		cancelType("CancelBackUp", "backup"),
		cancelType("CancelDriveOnHeading", "drive_on_heading"),
		cancelType("CancelAssistedTeleop", "assisted_teleop"),
		cancelType("CancelComputeAndTrackRoute", "compute_and_track_route"),
		cancelType("CancelFollowObject", "follow_object"),
	}
}

// cancelType returns a leaf that cancels our own goals on a server. Nav2's cancels everyone's.
func cancelType(tag, server string) *bt.Manifest {
	return &bt.Manifest{
		Tag: tag, Kind: bt.KindAction, Description: "Cancels the goals that this executor has on " + server + ".",
		Ports: []bt.PortInfo{
			{Name: "server_name", Type: bt.TypeString, Default: server},
			{Name: "server_timeout", Description: "Ignored; see the parameter cancel_timeout."},
		},
		Traits: bt.Traits{Declared: true, Instant: true},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			name, link := b.Port("server_name"), leaf.NewLink(b)
			b.Attach(&link)
			return bt.TickFunc(func(n *bt.Node) bt.Status {
				runtime := link.Runtime()
				if runtime == nil {
					return bt.Success
				}
				action, err := runtime.Node().ResolveAction(name.Text())
				if err != nil {
					n.Abort(err)
				}
				runtime.CancelGoals(action, n.Name()+" cancelled it")
				return bt.Success
			}), nil
		},
	}
}
