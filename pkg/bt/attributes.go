package bt

import (
	"cmp"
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

	// The scripts that are tested before the node starts, and before each later tick.
	atStart, whileRunning []pretest
	actsOnResult          bool // it has _onSuccess, _onFailure or _post

	// The scripts that answered for the node in its last tick and the one before, plus 1; 0 for none.
	answered, answeredBefore uint8
}

// A pretest is a script that may answer in place of its node.
type pretest struct {
	program   *script.Program
	which     uint8 // its index in ScriptAttrs
	answersIf bool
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
	for which, program := range s.scripts[:while+1] {
		if program != nil {
			s.atStart = append(s.atStart, pretest{program, uint8(which), which != while})
		}
	}
	if s.scripts[while] != nil {
		s.whileRunning = s.atStart[len(s.atStart)-1:]
	}
	s.actsOnResult = cmp.Or(s.scripts[onSuccess], s.scripts[onFailure], s.scripts[post]) != nil
	return s, nil
}

func (s *scripted) Tick(n *Node) Status {
	s.answered, s.answeredBefore = 0, s.answered
	pretests := s.atStart
	if n.status == Running {
		pretests = s.whileRunning
	}
	for _, test := range pretests {
		holds, known := test.program.Known()
		if !known {
			holds = s.test(n, int(test.which))
		}
		if holds == test.answersIf {
			return s.answer(n, test.which)
		}
	}
	return s.conclude(n, s.inner.Tick(n))
}

// answer returns the result that a pretest gives in place of the node.
func (s *scripted) answer(n *Node, which uint8) Status {
	s.answered = which + 1
	if which == failureIf || which == successIf {
		n.Reset()
		return s.conclude(n, SuccessIf(which == successIf))
	}
	if n.status == Running {
		n.stopBy(n)
	}
	return Skipped
}

func (s *scripted) conclude(n *Node, result Status) Status {
	if s.actsOnResult {
		s.actOn(n, result)
	}
	return result
}

func (s *scripted) actOn(n *Node, result Status) {
	if result.Completed() {
		n.status = result // so that an abort from here on does not halt a node that has finished
		s.run(n, onSuccess+int(result-Success))
		s.run(n, post)
	}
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
	holds, err := s.scripts[which].Test()
	if err != nil {
		abortInScript(n, which, err)
	}
	return holds
}

func (s *scripted) run(n *Node, which int) {
	if s.scripts[which] != nil {
		s.eval(n, which)
	}
}

func (s *scripted) eval(n *Node, which int) {
	if _, err := s.scripts[which].Eval(); err != nil {
		abortInScript(n, which, err)
	}
}

func abortInScript(n *Node, which int, err error) {
	n.Abort(fmt.Errorf("%s: %w", ScriptAttrs[which], err))
}
