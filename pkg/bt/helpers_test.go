package bt_test

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/bt"
)

// A stage makes leaves that follow a plan, and logs what happens to them.
type stage struct{ log []string }

// leaf returns the next status of plan, such as "RRS", on each tick, and then keeps to the last.
func (s *stage) leaf(name, plan string) *bt.Spec {
	return bt.Action(name, &actor{stage: s, plan: plan})
}

type actor struct {
	stage *stage
	plan  string
}

const letters = "IRSFK" // by Status

func (a *actor) Tick(n *bt.Node) bt.Status {
	letter := a.plan[:1]
	if len(a.plan) > 1 {
		a.plan = a.plan[1:]
	}
	a.stage.log = append(a.stage.log, n.Name()+" "+letter)
	return bt.Status(strings.Index(letters, letter))
}

func (a *actor) Halt(n *bt.Node) { a.stage.log = append(a.stage.log, n.Name()+" halted") }

// drain returns and forgets the log.
func (s *stage) drain() string {
	defer func() { s.log = nil }()
	return strings.Join(s.log, ", ")
}

// expect ticks at a time in milliseconds, and compares the outcome with one such as "A S, B R -> R".
func (s *stage) expect(t *testing.T, tree *bt.Tree, ms int, want string) {
	t.Helper()
	status, err := tree.Tick(time.Duration(ms) * time.Millisecond)
	if got := strings.TrimSpace(s.drain() + " -> " + letters[status:status+1]); got != want || err != nil {
		t.Fatalf("at %d: got %q, %v; want %q", ms, got, err, want)
	}
}

// play expects one outcome for each tick. One that begins with "halt: " is that of halting the tree.
func (s *stage) play(t *testing.T, tree *bt.Tree, outcomes ...string) {
	t.Helper()
	for i, want := range outcomes {
		if want, halt := strings.CutPrefix(want, "halt: "); halt {
			s.expectHalts(t, tree.Halt, want)
		} else {
			s.expect(t, tree, i+1, want)
		}
	}
}

func (s *stage) expectHalts(t *testing.T, halt func() error, want string) {
	t.Helper()
	if err, got := halt(), s.drain(); err != nil || got != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func build(t testing.TB, root *bt.Spec) *bt.Tree {
	t.Helper()
	tree, err := bt.Build(root)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func code(text string) *bt.Spec { return bt.New("Script").With("code", text) }

func expectEntry(t *testing.T, tree *bt.Tree, key, want string) {
	t.Helper()
	if got := string(tree.Blackboard().Get(key).AppendJSON(nil)); got != want {
		t.Errorf("%s is %s, want %s", key, got, want)
	}
}
