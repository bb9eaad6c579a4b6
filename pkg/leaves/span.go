package leaves

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A span is a length of time in a declaration: a literal, or an expression over the ports.
type span struct {
	key      string
	given    bool
	positive bool // zero is refused
	fixed    time.Duration
	computed *expression
}

// readSpan reads the duration under a key. A literal is refused if it is zero and zero is no use.
func (r reader) readSpan(key string, zeroIsUseless bool) span {
	node := r.keys[key]
	s := span{key: key, given: node != nil, positive: zeroIsUseless}
	if node == nil {
		return s
	}
	if !isStructure(node) && strings.HasPrefix(strings.TrimSpace(r.scalar(node)), "{") {
		s.computed = r.parse(node, r.bare(node), expression{})
		return s
	}
	if zeroIsUseless {
		s.fixed = r.positive(key)
	} else {
		s.fixed = r.Duration(node)
	}
	return s
}

// measure returns a span under the ports as last refreshed. It is not given if its key is absent,
// or reads an optional port that is unset.
func (u *use) measure(s span) (d time.Duration, given bool, err error) {
	if s.computed == nil {
		return s.fixed, s.given, nil
	}
	v, err := s.computed.Fill(u)
	if err != nil || v.Kind() == script.KindNone {
		return 0, false, err
	}
	if v.IsNaN() {
		return 0, false, nanError{fmt.Errorf("%s is %w", s.key, script.ErrNaN)}
	}
	text := v.String()
	if v.IsNumber() && !math.IsInf(v.Float(), 0) {
		text = fmt.Sprint(v.Float())
	}
	d, err = source.ParseDuration(text)
	if err != nil {
		return 0, false, fmt.Errorf("%s: %w", s.key, err)
	}
	if d == 0 && s.positive {
		return 0, false, fmt.Errorf("%s must be more than zero", s.key)
	}
	return d, true, nil
}

// mayHave reports whether a span is given, or is read from a port that the blackboard may set.
func (u *use) mayHave(s span) bool {
	isLinked := func(in *input) bool { return in.port.Entry() != nil }
	if s.computed != nil && slices.ContainsFunc(u.bound[s.computed.index].inputs, isLinked) {
		return true
	}
	_, given, _ := u.measure(s)
	return given
}

// lengthOf is measure for a tick, which it aborts on an error. It is zero for a span that is not given.
func (u *use) lengthOf(s span) time.Duration {
	d, _, err := u.measure(s)
	u.must(err)
	return d
}

// checkSpans finds, at load, a span that the use's literals make unusable.
func (u *use) checkSpans() error {
	for _, s := range []span{u.timeout, u.retryAfter, u.retryRejected, u.duration} {
		if s.computed == nil || !u.readsOnlyLiterals(s.computed) {
			continue
		}
		if _, _, err := u.measure(s); err != nil {
			return err
		}
	}
	return nil
}

func (u *use) readsOnlyLiterals(e *expression) bool {
	for _, in := range u.bound[e.index].inputs {
		if in.port.Entry() != nil {
			return false
		}
	}
	return !u.restless
}
