// Package verify proves properties of a tree by exploring every state that the real engine can
// reach, with the leaves answering freely. docs/verify.md says what a proof covers.
//
// Making the model, which is the tree itself with a question wherever the world decides:
//
//	subject.go     the files, and building the tree
//	unknown.go     the blackboard entries whose values come from the world
//	rewrite.go     putting questions in place of leaves and of what reads those entries
//	model.go       ticking the result; agree.go says which questions must get the same answer
//	loops.go       counts and lists of unknown size, and counting without bound
//	pauses.go      what the world decides for PauseUnless and Finally
//	sketch.go      a coarser model, for a tree with too many states
//
// Exploring it:
//
//	moves.go       every way that one tick can go; merge.go drops those that come to the same
//	explore.go     breadth-first search over saved states, and its limits
//	safety.go      guards and exclusive actions; select.go finds the nodes that they name
//	prove.go       the searches that decide one of those; scope.go says what the proof is about
//	reachable.go   reaching every node
//	finishes.go    always being able to finish; policy.go shows it whatever unknown values hold
//	review.go      playing a run again, to describe it and to see that it can happen
//
// scenario.go saves a counterexample, and replay.go runs it.
package verify

import (
	"cmp"
	"context"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/leaves"
)

// DefaultMaxStates is the default of Options.MaxStates.
const DefaultMaxStates = 1_000_000

// Options list what to prove. A node is named by its tag or name, which may be followed by
// port=value pairs, or by #2 for the second node of that name.
type Options struct {
	// Guards are conditions. For each, no action may be running at the end of a tick in which it is
	// false; or true, if its name begins with !.
	Guards []string
	// Actions narrows Guards to these leaves and to the actions under these nodes.
	Actions []string
	// Exclusive are lists of actions, of which no two may be running at the end of a tick.
	Exclusive [][]string
	// Reachable asks that every node can be ticked.
	Reachable bool
	// Finishes asks that the tree can still finish, whatever has happened.
	Finishes bool

	// MaxStates bounds each search. Its memory and time are bounded in proportion.
	MaxStates int
	// Progress, if set, is called now and then during a search.
	Progress func(states, waiting int)

	firstEffort int
}

// A Verdict is how an attempt at a proof ended.
type Verdict string

// NotProved is for a property that may or may not hold.
const (
	Proved    Verdict = "proved"
	Refuted   Verdict = "refuted"
	NotProved Verdict = "not proved"
)

// A Result is the verdict on one property.
type Result struct {
	Property string
	Verdict  Verdict
	States   int      // how many were found
	Reasons  []string // why it is not Proved, or what the proof covers and takes for granted
	Ticks    []string // a shortest run that shows the reasons, if one does

	scenario *scenario
	work     int       // of the search that gave it
	cutShort bool      // more effort may give a better result
	doubted  bool      // it is not proved only because of guesses
	runaway  *bt.Entry // see verifier.widening
}

// Verify returns a Result for each property. The catalog holds the nodes that are written in Go;
// Verify adds the subject's leaves. An error is unusable input, or that of ctx.
func Verify(ctx context.Context, subject Subject, catalog *leaves.Catalog, opts Options) ([]Result, error) {
	opts.MaxStates, opts.firstEffort = cmp.Or(opts.MaxStates, DefaultMaxStates), cmp.Or(opts.firstEffort, firstEffort)
	built, err := subject.build(catalog)
	if err != nil {
		return nil, err
	}
	names := newNames(built)
	if subject, err = subject.withGuards(names, opts.Guards); err != nil {
		return nil, err
	}
	m, err := newModel(subject, catalog, names, sketch{})
	if err != nil {
		return nil, err
	}
	properties, err := m.safetyProperties(opts)
	if err != nil {
		return nil, err
	}
	v := verifier{ctx: ctx, model: m, Options: opts}
	var results []Result
	for _, p := range properties {
		results = append(results, v.widening(func(v verifier) Result { return v.proveSafe(p) }))
	}
	if opts.Reachable {
		results = append(results, v.proveProgress(reachableText, verifier.proveReachable))
	}
	if opts.Finishes {
		results = append(results, v.proveProgress(finishesText, verifier.proveFinishes))
	}
	return results, ctx.Err()
}

// proveProgress proves that something can happen, which no sketch can do for a tree with obstacles.
func (v verifier) proveProgress(property string, prove func(verifier) Result) Result {
	return v.widening(func(v verifier) Result {
		if v.obstacles != nil {
			return Result{Property: property, Verdict: NotProved, Reasons: v.obstacles}
		}
		return prove(v)
	})
}

type verifier struct {
	ctx context.Context
	*model
	Options
	effort int  // the work after which a search is cut short; 0 for no such limit
	wary   bool // a search stops when an entry has taken many values
}

func (v verifier) within(effort int) verifier {
	v.effort = effort
	return v
}

// with returns a verifier of another model of the same tree.
func (v verifier) with(s sketch) verifier {
	m, err := newModel(v.subject, v.catalog, v.names, s)
	if err != nil {
		panic(err) // the first model was built from the same nodes
	}
	v.model = m
	return v
}
