package navigator

import (
	"github.com/btexec/btexec/internal/watch/statuses"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// A treeLog publishes each tick's changes of status on behavior_tree_log, while anyone listens.
type treeLog struct {
	node      *ros.Node
	publisher *ros.Publisher
	mirror    *statuses.Mirror
	withIdle  bool // resets are logged too

	message struct {
		Timestamp ros.Stamp
		EventLog  []statusChange
	}
}

type statusChange struct {
	Timestamp                     ros.Stamp
	NodeName                      string
	UID                           uint16
	PreviousStatus, CurrentStatus string
}

func attachLog(e *executor.Executor) (err error) {
	l := &treeLog{node: e.Node(), withIdle: ros.ParamAs[bool](e.Node().Params(), "bt_log_idle_transitions")}
	l.publisher, err = l.node.Advertise("behavior_tree_log", "nav2_msgs/msg/BehaviorTreeLog", ros.DefaultQoS)
	e.Observe(executor.Hooks{Loaded: l.loaded, Ticked: l.ticked})
	return err
}

func (l *treeLog) loaded(tree *bt.Tree) {
	if tree != nil {
		l.mirror = statuses.NewMirror(tree, l.changed)
	}
}

func (l *treeLog) changed(n *bt.Node, from, to bt.Status) {
	if l.publisher.Subscribers() == 0 || to == bt.Idle && !l.withIdle {
		return
	}
	l.message.EventLog = append(l.message.EventLog, statusChange{
		Timestamp: ros.StampOf(ros.Time(l.node.Transport().Wall().UnixNano())),
		NodeName:  n.Name(), UID: uint16(n.ID() + 1), PreviousStatus: from.String(), CurrentStatus: to.String(),
	})
}

func (l *treeLog) ticked(*executor.Tick) {
	l.message.EventLog = l.message.EventLog[:0]
	l.mirror.Ticked()
	if len(l.message.EventLog) > 0 {
		l.message.Timestamp = ros.StampOf(l.node.Time())
		l.node.Warn(l.publisher.Publish(&l.message))
	}
}
