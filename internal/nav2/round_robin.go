package nav2

import (
	"strconv"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// wrapsByDefault is true up to Kilted, which has no wrap_around port. A later Nav2 that was built on
// an earlier ROS is known by a field that FollowPath gained in the same month as that port came.
func wrapsByDefault(types *rosmsg.Registry) bool {
	follow, err := types.Action("nav2_msgs/action/FollowPath")
	if err == nil {
		_, err = follow.Goal.Field("path_handler_id")
	}
	return err != nil && !types.After("kilted")
}

func roundRobinType(types *rosmsg.Registry) *bt.Manifest {
	return &bt.Manifest{
		Tag: "RoundRobin", Kind: bt.KindControl,
		Description: "Tries its children in turn until one succeeds, and starts from the one after it next time.",
		Ports: []bt.PortInfo{{
			Name: "wrap_around", Type: bt.TypeBool, Default: strconv.FormatBool(wrapsByDefault(types)),
			Description: "Go on from the last child to the first. If false, fail when the last child finishes.",
		}},
		Traits: bt.Traits{Declared: true, Memory: true},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			r := &roundRobin{wrap: b.Port("wrap_around")}
			b.Keep(&r.at, &r.failed)
			b.AtEnd(r.rewind)
			return r, nil
		},
	}
}

type roundRobin struct {
	wrap   *bt.Port
	at     int
	failed int // since the last success
}

func (r *roundRobin) Tick(n *bt.Node) bt.Status {
	count, skipped := n.NumChildren(), 0
	for r.failed+skipped < count {
		status := n.Child(r.at).Tick()
		switch status {
		case bt.Running:
			return status
		case bt.Skipped:
			skipped++
		case bt.Failure:
			r.failed++
		default:
		}
		if r.at = (r.at + 1) % count; r.at == 0 && !r.wrap.Bool() {
			break
		}
		if status == bt.Success {
			r.failed = 0
			return status
		}
	}
	r.rewind()
	if skipped == count {
		return bt.Skipped
	}
	return bt.Failure
}

func (r *roundRobin) rewind()       { r.at, r.failed = 0, 0 }
func (r *roundRobin) Halt(*bt.Node) { r.rewind() }
func (r *roundRobin) Place() int    { return r.at }
