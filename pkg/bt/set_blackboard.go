package bt

import (
	"errors"
	"fmt"

	"github.com/btexec/btexec/pkg/script"
)

var _ = builtin(Manifest{
	Tag: "SetBlackboard", Kind: KindAction, Traits: Traits{Instant: true},
	Description: "Writes a literal, or copies an entry. Fails if that entry has no value.",
	Ports: []PortInfo{
		{Name: "value", Required: true, Description: "The literal, or {key} to copy."},
		{Name: "output_key", Required: true, Description: "The key to write, without braces."},
	},
	Build: func(b *Builder) (Behavior, error) {
		s := &setBlackboard{value: b.Port("value"), key: b.Port("output_key")}
		if s.key.entry != nil {
			return s, nil
		}
		if s.key.Text() == "" {
			return nil, errors.New("port output_key is empty")
		}
		if s.value.entry != nil {
			s.target = b.Entry(s.key.Text(), Out)
			return s, nil
		}
		s.target = b.Blackboard().Entry(s.key.Text())
		b.note(s.target, Out)
		s.target.getsLiteral = true
		b.literals[s.target] = append(b.literals[s.target], literal{value: s.value.Value(), node: b.Node, attr: "value"})
		return s, nil
	},
})

type setBlackboard struct {
	value, key *Port
	target     *Entry // nil if the key comes from the blackboard

	lastText, lastStored script.Value // so that the same text is not converted again
}

func (s *setBlackboard) Tick(n *Node) Status {
	target := s.target
	if target == nil {
		target = n.Entry(s.key.Text(), Out)
	}
	switch value := s.value.mustRead(); value.Kind() {
	case script.KindNone:
		return Failure
	case script.KindString:
		if value == s.lastText && target.Get() == s.lastStored {
			target.Set(s.lastStored)
		} else {
			s.setText(n, target, value)
		}
	default:
		target.Set(value)
	}
	return Success
}

func (s *setBlackboard) setText(n *Node, target *Entry, text script.Value) {
	if isBlank(text) {
		target.Set(text) // a port that takes no blank reads it as its default
	} else if err := target.SetText(text); err != nil {
		n.Abort(fmt.Errorf("%s keeps its type: %w", target.Key, err))
	}
	if target == s.target {
		s.lastText, s.lastStored = text, target.Get()
	}
}
