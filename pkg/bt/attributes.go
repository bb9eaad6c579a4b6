package bt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/script"
)

// ScriptAttrs are the attributes that put a script on any node, in the order that they run.
var ScriptAttrs = [...]string{
	failureIf: "_failureIf", successIf: "_successIf", skipIf: "_skipIf", while: "_while",
	onSuccess: "_onSuccess", onFailure: "_onFailure", post: "_post", onHalted: "_onHalted",
}

const (
	failureIf = iota
	successIf
	skipIf
	while
	onSuccess
	onFailure
	post
	onHalted
)

// scripted is the Behavior of a node that has any of ScriptAttrs.
type scripted struct {
	inner   Behavior
	halter  Halter
	scripts [len(ScriptAttrs)]*script.Program

	// The scripts that answered for the node in its last tick and the one before, plus 1; 0 for none.
	answered, answeredBefore uint8
}

func (b *Builder) withScripts(inner Behavior) (Behavior, error) {
	var s *scripted
	for _, a := range b.Attrs() {
		i := slices.Index(ScriptAttrs[:], a.Name)
		if i < 0 || strings.TrimSpace(a.Value) == "" {
			continue
		}
		if s == nil {
			s = &scripted{inner: inner, halter: halterOf(inner)}
		}
		var err error
		if s.scripts[i], err = b.Script(a.Value); err != nil {
			return nil, err
		}
	}
	if s == nil {
		return inner, nil
	}
	return s, nil
}

func (s *scripted) Tick(n *Node) (status Status) {
	s.answered, s.answeredBefore = 0, s.answered
	switch starting := n.status != Running; {
	case starting && s.scripts[failureIf] != nil && s.test(n, failureIf):
		n.Reset()
		status, s.answered = Failure, failureIf+1
	case starting && s.scripts[successIf] != nil && s.test(n, successIf):
		n.Reset()
		status, s.answered = Success, successIf+1
	case starting && s.scripts[skipIf] != nil && s.test(n, skipIf):
		s.answered = skipIf + 1
		return Skipped
	case s.scripts[while] != nil && !s.test(n, while):
		s.answered = while + 1
		if !starting {
			n.stopBy(n)
		}
		return Skipped
	default:
		status = s.inner.Tick(n)
	}
	if status.Completed() {
		n.status = status // so that an abort from here on does not halt a node that has finished
		s.run(n, onSuccess+int(status-Success))
		s.run(n, post)
	}
	return status
}

// AnsweredBy returns the attribute, such as _skipIf, whose script answered in place of the node in
// its last tick, and that of its tick before. Each is "" if the node answered itself.
func (n *Node) AnsweredBy() (last, before string) {
	s, ok := n.details().behavior.(*scripted)
	if !ok {
		return "", ""
	}
	names := append([]string{""}, ScriptAttrs[:]...)
	return names[s.answered], names[s.answeredBefore]
}

func (s *scripted) Halt(n *Node) {
	s.halter.Halt(n)
	if n.status == Running && s.scripts[onHalted] != nil {
		n.status = n.finish(Idle)
		s.run(n, onHalted)
	}
}

func (s *scripted) Place() int { return placeOf(s.inner) }

func (s *scripted) test(n *Node, which int) bool {
	ok, err := s.scripts[which].Test()
	if err != nil {
		n.Abort(fmt.Errorf("%s: %w", ScriptAttrs[which], err))
	}
	return ok
}

func (s *scripted) run(n *Node, which int) {
	if s.scripts[which] != nil {
		s.eval(n, which)
	}
}

func (s *scripted) eval(n *Node, which int) {
	if _, err := s.scripts[which].Eval(); err != nil {
		n.Abort(fmt.Errorf("%s: %w", ScriptAttrs[which], err))
	}
}
