package nav2

import (
	"errors"
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/runtime/rmw"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// A bond is the heartbeat by which Nav2's lifecycle manager knows that an active node lives. The
// manager gives up bringing the system up if it hears none, and takes it down when one stops. It
// comes from the executor's loop, so a loop that stands still stops it too.
type bond struct {
	node      *ros.Node
	publisher *ros.Publisher
	period    time.Duration
	beats     *ros.Timer // nil while the node is not active
	formed    int        // how often the node has become active
}

func attachBond(e *executor.Executor) error {
	b := &bond{node: e.Node()}
	params := b.node.Params()
	if !ros.ParamAs[bool](params, "lifecycle") {
		return nil
	}
	err := params.Declare(ros.Param{
		Name: "bond_heartbeat_period", Default: 100 * time.Millisecond, Max: 3600, ReadOnly: true,
		Description: "Seconds between heartbeats for Nav2's lifecycle manager; 0 for none.",
	})
	b.period = ros.ParamAs[time.Duration](params, "bond_heartbeat_period")
	if err != nil || b.period == 0 {
		return err
	}
	b.publisher, err = b.node.Advertise("bond", "bond/msg/Status", ros.DefaultQoS)
	if errors.Is(err, rmw.ErrNotCompiled) { // through rcl, on a robot without Nav2
		b.node.Log().Warn("no heartbeats for Nav2's lifecycle manager: " + err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	e.Observe(executor.Hooks{Turned: func() { b.follow(e.Active()) }})
	return nil
}

func (b *bond) follow(active bool) {
	switch {
	case active && b.beats == nil:
		b.formed++
		b.beats = b.node.Every(b.period, func() { b.beat(true) })
		b.beat(true)
	case !active && b.beats != nil:
		b.beats.Stop()
		b.beats = nil
		b.beat(false)
	}
}

func (b *bond) beat(active bool) {
	const timeout = 4 * time.Second // the manager's default; only for those who look at the topic
	var status struct {
		Header                            struct{ Stamp ros.Stamp }
		ID, InstanceID                    string
		Active                            bool
		HeartbeatTimeout, HeartbeatPeriod float64
	}
	status.Header.Stamp = ros.StampOf(b.node.Time())
	status.ID, status.InstanceID = b.node.Name(), fmt.Sprintf("%v-%d", b.publisher.GUID(), b.formed)
	status.Active, status.HeartbeatTimeout, status.HeartbeatPeriod = active, timeout.Seconds(), b.period.Seconds()
	b.node.Warn(b.publisher.Publish(status))
}
