package verify

import (
	"errors"
	"fmt"

	"github.com/btexec/btexec/pkg/bt"
)

// PauseUnless and Finally are ticked by the real engine like any other control. The world decides two
// things for them: whether a condition in a guard is unknown, and whether the goals that a clean-up
// waits for have ended.

var (
	// errUnknown is abortWord from a condition in a guard or a clean-up, after which the tick may go on.
	errUnknown = fmt.Errorf("%w: %w", errAborted, bt.ErrUnknown)
	errDropped = errors.New("was skipped or given up")

	waitWords = []string{"STARTS", "WAITS"}
	dropWords = []string{"GOES_ON", "DROPPED"}
)

// superviseCleanUps lets the world hold each clean-up back, and drop it as cancel_timeout may.
func (m *model) superviseCleanUps() {
	for _, c := range m.engine.CleanUps() {
		n := m.tree.Node(c.Node().ID())
		s := &m.sites[n.ID()]
		s.waits = m.add(&question{node: n, words: waitWords, rare: true, midTick: true}, ".cleanup_start")
		s.dropped = m.add(&question{node: n, words: dropWords, rare: true, midTick: true}, ".cleanup_limit")
	}
	m.engine.Supervise(bt.Supervisor{
		Clear: func(c *bt.CleanUp) (wait bool, err error) {
			s := &m.sites[c.Node().ID()]
			if (!c.Started() || c.Halted()) && m.player.answer(s.dropped) > 0 {
				return false, errDropped
			}
			return !c.Started() && m.player.answer(s.waits) > 0, nil
		},
		Ended: func(*bt.CleanUp, *bt.Error) {
			m.unwound = m.unwound || m.aborted
			m.aborted = false // the tick goes on, unless the Finally passes the abort on at once
		},
	})
}

// answerUnknown ends a condition's tick without an answer.
func (m *model) answerUnknown(n *bt.Node) {
	m.unwound = true
	n.Abort(errUnknown)
}
