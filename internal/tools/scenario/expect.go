package scenario

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// anyName stands for every server, topic or ending.
const anyName = "any"

// What a scenario remembers, in bytes: in all, and for an event besides its contents.
const (
	maxRecorded = 256 << 20
	eventSize   = 96
)

var endings = map[bt.Status]string{bt.Success: "SUCCESS", bt.Failure: "FAILURE", bt.Skipped: "SKIPPED", bt.Idle: "STOPPED"}

// An event is something that the executor did. Its kind is the last word of the verbs about it.
type event struct {
	at         time.Duration
	kind, name string
	typ        *rosmsg.Type
	payload    []byte
	text       string
	claimed    bool // by an expectation
}

// record keeps an event, with a copy of its payload.
func (s *Session) record(e event) {
	e.at = s.Now()
	if !bytes.Equal(e.payload, s.payloads[e.name]) {
		s.payloads[e.name] = slices.Clone(e.payload)
		s.recorded += len(e.payload)
	}
	e.payload = s.payloads[e.name]
	s.events = append(s.events, e)
	if s.recorded += eventSize + len(e.text); s.recorded > maxRecorded {
		s.check(fmt.Errorf("by %v the executor had sent and logged more than the limit of %d MiB", rounded(e.at), maxRecorded>>20))
	}
}

// onWire describes the kinds of event that carry a message.
var onWire = map[string]struct {
	use        role
	part, noun string
}{
	"goal":    {sendsGoals, "_Goal", "a goal for"},
	"cancel":  {sendsGoals, "_Goal", "a cancel for"},
	"request": {calls, "_Request", "a request to"},
	"message": {publishes, "", "a message on"},
	"result":  {servesGoals, "_GetResult_Response", "a result from"},
}

// A filter is what an expectation looks for.
type filter struct {
	kind, name string // an empty name is any
	what       string
	pattern    script.Value
	tolerance  float64
	text       string
}

func (s *Session) filter(st *step) filter {
	f := filter{kind: st.verb[strings.LastIndex(st.verb, "_")+1:], tolerance: st.tolerance()}
	switch wire := onWire[f.kind]; {
	case f.kind == "log":
		f.text = st.Text(st.arg)
		f.what = fmt.Sprintf("a log line with %q", f.text)
	case f.kind == "end":
		f.what, f.text = "the run to end", st.Text(st.options["because"])
		if name := st.Choice(st.arg, "SUCCESS", "FAILURE", "SKIPPED", "STOPPED", anyName); name != anyName {
			f.name, f.what = name, f.what+" in "+name
		}
	case st.arg.Value == anyName:
		f.what = "any " + f.kind
		if st.options["with"] != nil {
			st.Errorf(st.arg, "`with` needs a name, not %s", anyName)
		}
	default:
		if l := s.lookup(st, wire.use); l != nil {
			_, f.pattern = s.message(st, "with", l, wire.part)
			f.name, f.what = l.name, wire.noun+" "+l.name
		}
	}
	return f
}

func (st *step) tolerance() float64 {
	n := st.options["tolerance"]
	if n == nil {
		return defaultTolerance
	}
	tolerance := st.Float(n)
	if !(tolerance >= 0) || math.IsInf(tolerance, 0) {
		st.Errorf(n, "the tolerance must be finite, and not negative")
	}
	return tolerance
}

// concerns reports whether an event is of the filter's sort, whatever its details.
func (f *filter) concerns(e *event) bool {
	return e.kind == f.kind && (f.name == "" || f.name == e.name || f.kind == "end")
}

// objection says why an event that concerns the filter does not pass it, or returns "".
func (f *filter) objection(e *event) string {
	if f.name != "" && f.name != e.name || !strings.Contains(e.text, f.text) {
		return e.text
	}
	if f.pattern.Kind() == script.KindNone {
		return ""
	}
	message, err := e.typ.Decode(e.payload)
	if err != nil {
		return err.Error()
	}
	return difference(f.pattern, message, f.tolerance)
}

// await expects an event. Goals, requests and endings come in order, so one with other details is
// a failure; other messages and log lines are passed over.
func (s *Session) await(st *step) error {
	f, next := s.filter(st), s.recent
	deadline, within := s.deadline(st)
	ordered := f.kind != "log" && f.kind != "message"
	found, objection := -1, ""
	s.runTo(st, deadline, func() bool {
		for ; found < 0 && next < len(s.events); next++ {
			if e := &s.events[next]; !e.claimed && e.at >= s.since && f.concerns(e) {
				if objection = f.objection(e); objection == "" || ordered {
					found = next
				}
			}
		}
		return found >= 0
	})
	switch {
	case found >= 0 && objection != "":
		return st.failed("expected %s, but %s", f.describe(st), objection)
	case found >= 0 && s.events[found].at > deadline:
		return st.failed("expected %s within %v, but it took %v", f.what, within, rounded(s.events[found].at-s.mark))
	case found >= 0:
		s.events[found].claimed = true
		s.mark = max(s.mark, s.events[found].at)
		return nil
	case f.kind == "message" && objection != "":
		return st.failed("expected %s within %v, but in the last one %s", f.describe(st), within, objection)
	}
	return st.failed("expected %s within %v", f.what, within)
}

func (f *filter) describe(st *step) string {
	if with := st.options["with"]; with != nil {
		return f.what + " with " + flow(with)
	}
	if f.kind == "end" && f.text != "" {
		return fmt.Sprintf("%s because of %q", f.what, f.text)
	}
	return f.what
}

// forbid expects no event: up to the end of `for`, or else since the scenario began.
func (s *Session) forbid(st *step) error {
	f, next := s.filter(st), s.recent
	since := time.Duration(0)
	if st.options["for"] == nil {
		next = 0
	} else if st.options["at"] != nil {
		since = s.since
	}
	// Even with no `for`, what the last step set off must have had time to show.
	end := later(s.Now(), st.duration("for", defaultWithin))
	var seen *event
	s.runTo(st, end, func() bool {
		for ; seen == nil && next < len(s.events); next++ {
			if e := &s.events[next]; !e.claimed && e.at >= since && f.concerns(e) && f.objection(e) == "" {
				seen = e
			}
		}
		return seen != nil
	})
	if s.mark = s.Now(); seen == nil {
		return nil
	}
	detail := seen.text
	if seen.typ != nil {
		message, _ := seen.typ.Decode(seen.payload)
		detail = seen.name + " " + brief(message)
	}
	return st.failed("did not expect %s, but at %v: %s", f.describe(st), rounded(seen.at), detail)
}

// hold expects a state to come within `within`, and then to last for `for`. The objection says
// what is wrong with the present state.
func (s *Session) hold(st *step, holds func() bool, objection func() string) error {
	deadline, within := s.deadline(st)
	if !s.runTo(st, deadline, holds) {
		return st.failed("after %v, %s", within, objection())
	}
	since := s.Now()
	if d := st.duration("for", 0); d > 0 && s.runTo(st, later(since, d), func() bool { return !holds() }) {
		return st.failed("it held for only %v of %v: %s", rounded(s.Now()-since), d, objection())
	}
	s.mark = s.Now()
	return nil
}

func (s *Session) expectBlackboard(st *step) error {
	tolerance, tree := st.tolerance(), s.executor.Tree
	var keys []string
	var patterns []script.Value
	for key, value := range st.Entries(st.arg) {
		keys, patterns = append(keys, key.Value), append(patterns, patternOf(value))
		if source.IsNull(value) && tree() != nil {
			st.Add(key, misspelt(key.Value, tree().Blackboard()))
		}
	}
	objection := func() string {
		for i, key := range keys {
			var value script.Value
			if tree() != nil {
				value = tree().Blackboard().Get(key)
			}
			if diff := differenceAt(key, patterns[i], value, tolerance); diff != "" {
				return diff
			}
		}
		return ""
	}
	return s.hold(st, func() bool { return objection() == "" }, objection)
}

// misspelt refuses a key that the tree never uses, and so is always unset, if it uses a similar one.
func misspelt(key string, board *bt.Blackboard) error {
	var known []string
	for _, entry := range board.Entries() {
		known = append(known, entry.Key)
	}
	key = strings.TrimPrefix(key, "@")
	if hint := source.Suggest(key, known); hint != "" && !slices.Contains(known, key) {
		return fmt.Errorf("the tree has no entry %s%s", key, hint)
	}
	return nil
}

func (s *Session) expectState(st *step) error {
	want := st.Choice(st.arg, "inactive", "idle", "waiting", "running", "paused", "stopping")
	s.runTo(st, s.Now()+slack, never) // the executor has its first turn, and sees what the last step did
	return s.hold(st, func() bool { return s.executor.State().String() == want }, func() string {
		return fmt.Sprintf("the executor is %s, not %s", s.executor.State(), want)
	})
}

func (s *Session) expectRunning(st *step) error {
	tree := s.executor.Tree()
	if tree == nil {
		return st.failed("no tree is loaded")
	}
	var wanted [][]*bt.Node
	for _, item := range st.Items(st.arg) {
		name := st.Text(item)
		var named []*bt.Node
		var known []string
		for n := range tree.Nodes() {
			if known = append(known, n.Name()); n.Name() == name || n.Tag() == name {
				named = append(named, n)
			}
		}
		if named == nil {
			return st.invalid("the tree has no node %s%s", name, source.Suggest(name, known))
		}
		wanted = append(wanted, named)
	}
	// A pause halts the leaves, and keeps their statuses.
	running := func(n *bt.Node) bool { return n.Status() == bt.Running && s.executor.State() == executor.Running }
	holds := func() bool {
		return !slices.ContainsFunc(wanted, func(named []*bt.Node) bool { return !slices.ContainsFunc(named, running) })
	}
	return s.hold(st, holds, func() string {
		var leaves []string
		for n := range tree.Nodes() {
			if running(n) && n.Manifest().Kind.IsLeaf() {
				leaves = append(leaves, n.Name())
			}
		}
		return fmt.Sprintf("expected %s to be running, but the running leaves are %v", flow(st.arg), leaves)
	})
}
