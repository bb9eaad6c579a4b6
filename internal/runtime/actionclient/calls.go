package actionclient

import (
	"errors"
	"slices"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// goalCalls is a client that remembers which goal each of its calls is about.
type goalCalls struct {
	*ros.Client // nil until open
	options     ros.CallOptions
	limit       int
	awaited     []goalCall
	replied     func(ros.Reply)
}

type goalCall struct {
	call ros.CallID
	goal ros.GoalID
}

func (g *goalCalls) open(n *ros.Node, name string, t *rosmsg.Service, limit int, handle func(ros.GoalID, ros.Reply)) (err error) {
	g.limit, g.options.EveryReply = limit, true
	g.replied = func(r ros.Reply) {
		i := slices.IndexFunc(g.awaited, func(c goalCall) bool { return c.call == r.Call })
		handle(g.awaited[i].goal, r)
	}
	g.Client, err = n.NewClientAt(name, t)
	return err
}

func (g *goalCalls) send(id ros.GoalID, request []byte) error {
	if g.Client == nil {
		return errors.New("the action client has no type")
	}
	if len(g.awaited) == g.limit {
		g.Abandon(g.awaited[0].call)
		g.awaited = slices.Delete(g.awaited, 0, 1)
	}
	call, err := g.CallWith(g.options, request, ros.Never, g.replied)
	if err == nil {
		g.awaited = append(g.awaited, goalCall{call: call, goal: id})
	}
	return err
}

func (g *goalCalls) forget(id ros.GoalID) {
	g.awaited = slices.DeleteFunc(g.awaited, func(c goalCall) bool {
		if c.goal == id {
			g.Abandon(c.call)
		}
		return c.goal == id
	})
}
