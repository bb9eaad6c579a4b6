package ros

import (
	"errors"
	"slices"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// goalCalls is a client that remembers which goal each of its calls is about.
type goalCalls struct {
	*Client // nil until open
	limit   int
	awaited []goalCall
	replied func(Reply)
}

type goalCall struct {
	call CallID
	goal GoalID
}

func (g *goalCalls) open(n *Node, name string, t *rosmsg.Service, limit int, handle func(GoalID, Reply)) (err error) {
	g.limit = limit
	g.replied = func(r Reply) {
		i := slices.IndexFunc(g.awaited, func(c goalCall) bool { return c.call == r.Call })
		id := g.awaited[i].goal
		if !g.everyReply {
			g.awaited = slices.Delete(g.awaited, i, i+1)
		}
		handle(id, r)
	}
	g.Client, err = n.NewClient(name, t)
	return err
}

func (g *goalCalls) send(id GoalID, request []byte) error {
	if g.Client == nil {
		return errors.New("the action client has no type")
	}
	if len(g.awaited) == g.limit {
		g.Abandon(g.awaited[0].call)
		g.awaited = slices.Delete(g.awaited, 0, 1)
	}
	call, err := g.Call(request, Never, g.replied)
	if err == nil {
		g.awaited = append(g.awaited, goalCall{call: call, goal: id})
	}
	return err
}

func (g *goalCalls) forget(id GoalID) {
	g.awaited = slices.DeleteFunc(g.awaited, func(c goalCall) bool {
		if c.goal == id {
			g.Abandon(c.call)
		}
		return c.goal == id
	})
}
