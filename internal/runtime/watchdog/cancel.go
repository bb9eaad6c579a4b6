package watchdog

import (
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	// A cancel is repeated, since one can be lost while its server is still discovering the watchdog.
	firstGap = 25 * time.Millisecond
	lastGap  = 500 * time.Millisecond

	// giveUpAfter bounds the work on a goal whose server is absent or does not stop it.
	giveUpAfter = 30 * time.Second
	// unknownFor is how long a server must deny a goal before it is believed. The goal may be
	// waiting to be accepted.
	unknownFor = 3 * time.Second
)

// A canceller cancels goals by id until each has ended. It runs from its node's Spin.
type canceller struct {
	node    *ros.Node
	log     *zap.Logger
	clients map[ros.ActionNames]*actionclient.Client
	orphans map[ros.GoalID]*orphan
}

// An orphan is a goal that is being cancelled.
type orphan struct {
	goal
	client *actionclient.Client
	began  ros.Monotonic
	timer  *ros.Timer
	gap    time.Duration

	runBy       []ros.Prefix  // the servers that list it as live
	deniedSince ros.Monotonic // or ros.Never
}

func newCanceller(node *ros.Node, log *zap.Logger) *canceller {
	return &canceller{node: node, log: log, clients: map[ros.ActionNames]*actionclient.Client{}, orphans: map[ros.GoalID]*orphan{}}
}

// done reports whether every goal has ended or was given up.
func (c *canceller) done() bool { return len(c.orphans) == 0 }

// closeIfDone lets go of the clients, so that the next goal's server lists its status afresh.
func (c *canceller) closeIfDone() {
	if !c.done() {
		return
	}
	for action, client := range c.clients {
		if err := client.Close(); err != nil {
			c.log.Warn(err.Error())
		}
		delete(c.clients, action)
	}
}

func (c *canceller) add(g goal) error {
	if c.orphans[g.ID] != nil {
		return nil
	}
	client, err := c.client(g.ActionNames)
	if err != nil {
		return fmt.Errorf("cannot cancel goal %s on %s: %w", g.ID, g.Action, err)
	}
	o := &orphan{goal: g, client: client, began: c.node.Now(), gap: firstGap, deniedSince: ros.Never}
	o.timer = c.node.After(0, func() { c.ask(o) })
	c.orphans[g.ID] = o
	return nil
}

func (c *canceller) client(action ros.ActionNames) (*actionclient.Client, error) {
	if client := c.clients[action]; client != nil {
		return client, nil
	}
	client, err := actionclient.WatchNames(c.node, action, actionclient.Handlers{Cancel: c.answered, Status: c.listed})
	if err == nil {
		c.clients[action] = client
	}
	return client, err
}

// ask sends one cancel request, and plans the next.
func (c *canceller) ask(o *orphan) {
	now := c.node.Now()
	switch {
	case now >= o.began.Add(giveUpAfter):
		c.finish(o, zap.ErrorLevel, fmt.Sprintf("has not stopped after %s; giving up", giveUpAfter))
	case !o.client.CanCancel():
		o.timer.At(now.Add(firstGap))
	default:
		if err := o.client.Cancel(o.ID); err != nil {
			c.log.Warn(err.Error())
		}
		o.timer.At(now.Add(o.gap))
		o.gap = min(2*o.gap, lastGap)
	}
}

func (c *canceller) answered(_ ros.GUID, id ros.GoalID, code roswire.CancelCode, _ []ros.GoalID) {
	o := c.orphans[id]
	if o == nil {
		return
	}
	if code != roswire.CancelUnknownGoal || len(o.runBy) > 0 {
		o.deniedSince = ros.Never
		return
	}
	now := c.node.Now()
	o.deniedSince = min(o.deniedSince, now)
	if now >= o.deniedSince.Add(unknownFor) {
		c.finish(o, zap.InfoLevel, "is unknown to its server")
	}
}

func (c *canceller) listed(from ros.GUID, states []actionclient.GoalState) {
	server := from.Prefix()
	for _, state := range states {
		o := c.orphans[state.ID]
		if o == nil {
			continue
		}
		o.runBy = slices.DeleteFunc(o.runBy, func(p ros.Prefix) bool { return p == server })
		if !state.Status.Ended() {
			o.runBy = append(o.runBy, server)
		} else if len(o.runBy) == 0 {
			c.finish(o, zap.InfoLevel, "has ended as "+state.Status.String())
		}
	}
}

func (c *canceller) finish(o *orphan, level zapcore.Level, outcome string) {
	o.timer.Stop()
	o.client.Forget(o.ID)
	delete(c.orphans, o.ID)
	c.log.Log(level, fmt.Sprintf("goal %s on %s %s", o.ID, o.Action, outcome))
}
