package nav2

import (
	"fmt"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

var persistentSequenceType = &bt.Manifest{
	Tag: "PersistentSequence", Kind: bt.KindControl,
	Description: "A Sequence that keeps its place in an entry, so that it goes on from there after a halt.",
	Ports: []bt.PortInfo{{
		Name: "current_child_idx", Direction: bt.InOut, Type: bt.TypeInt, Required: true,
		Description: "The child to run, from 0. Set it before the first tick.",
	}},
	Traits: bt.Traits{Declared: true, Memory: true},
	Build: func(b *bt.Builder) (bt.Behavior, error) {
		s := &persistentSequence{index: b.Port("current_child_idx")}
		b.Keep(&s.at)
		b.AtEnd(func() { s.at = 0 })
		return s, nil
	},
}

type persistentSequence struct {
	index *bt.Port
	at    int // the child that was last ticked
}

func (s *persistentSequence) Tick(n *bt.Node) bt.Status {
	index := s.index.Int()
	if index < 0 {
		n.Abort(fmt.Errorf("port current_child_idx: %d is negative", index))
	}
	if index != s.at { // something else has moved it, and a running child must not be left behind
		n.ResetChildren()
	}
	for s.at = index; s.at < n.NumChildren(); s.moveTo(s.at + 1) {
		switch status := n.Child(s.at).Tick(); status {
		case bt.Running:
			return status
		case bt.Failure:
			s.moveTo(0)
			return status
		default:
		}
	}
	s.moveTo(0)
	return bt.Success
}

func (s *persistentSequence) moveTo(index int) {
	s.at = index
	s.index.Set(script.Int(int64(index)))
}

func (s *persistentSequence) Place() int { return s.at }
