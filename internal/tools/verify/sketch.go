package verify

import (
	"slices"

	"github.com/btexec/btexec/pkg/bt"
)

// A sketch makes a model coarser than the tree. Whatever the tree can do, such a model can do too,
// so a proof of safety carries over; a counterexample does not.
type sketch struct {
	parameters []*bt.Entry // that the outside may overwrite
	widened    []*bt.Entry // that are taken to hold anything, since they take so many values

	// example, if set, makes the model finer and not coarser: see guessSize.
	example *int

	standIns map[int]role // by node ID
	cover    map[int]int  // the box that each hidden node is in
	blurred  map[int]bool // the nodes whose writes the model may miss
	foci     []*bt.Node   // the children of the Parallels that a oneBranch replaces
}

// A role is what a stand-in does with the children of the node that it replaces.
type role uint8

const (
	// A box ticks none, and ends in any way. While it runs, so may any action in it.
	box role = iota + 1
	// A oneBranch replaces a Parallel. Each run of the model picks one focus for good. It ticks only the
	// child that leads to it, and acts as the Parallel could whatever the others did. The states of
	// the children then add up, where they would have multiplied.
	oneBranch
)

func (s sketch) hides(n *bt.Node) bool {
	_, hidden := s.cover[n.ID()]
	return hidden
}

func (s sketch) blurs(n *bt.Node) bool { return s.blurred[n.ID()] }

// sketchFor returns the sketch that keeps only what a property is about.
func (m *model) sketchFor(p safety) sketch {
	s := m.sketch
	s.standIns, s.cover, s.blurred = map[int]role{}, map[int]int{}, map[int]bool{}
	watched := append(slices.Concat(p.groups...), p.broken(func(int) bool { return true }, unasked)...)
	var visit func(n *bt.Node, blurred bool)
	visit = func(n *bt.Node, blurred bool) {
		s.blurred[n.ID()] = blurred
		if n.NumChildren() == 0 {
			return
		}
		last := n
		for last.NumChildren() > 0 {
			last = last.Child(last.NumChildren() - 1)
		}
		under := func(id int) bool { return n.ID() < id && id <= last.ID() }
		matters, acts := p.guard.name == "" && p.broken(under, unasked) != nil, m.sites[n.ID()].obstructed
		// A clean-up goes on after its box has been halted or paused.
		outlasts := func(id int) bool { return under(id) && m.tree.Node(id).InCleanUp() }
		matters = matters || slices.ContainsFunc(watched, outlasts)
		for id := n.ID() + 1; under(id); id++ {
			q := m.sites[id].leaf
			matters, acts = matters || p.guard.uses[id], acts || m.sites[id].obstructed || q != nil && q.async()
		}
		switch {
		case !acts:
		case !matters:
			s.standIns[n.ID()], s.blurred[n.ID()] = box, true
			for id := n.ID() + 1; under(id); id++ {
				s.cover[id], s.blurred[id] = n.ID(), true
			}
			return
		case p.guard.steady && n.Manifest().Builtin() && n.Manifest().Concurrent && !n.InPauseGuard():
			s.standIns[n.ID()], blurred = oneBranch, true
		}
		for i := range n.NumChildren() {
			if visit(n.Child(i), blurred); s.standIns[n.ID()] == oneBranch {
				s.foci = append(s.foci, n.Child(i))
			}
		}
	}
	visit(m.tree.Root(), false)
	return s
}

// A standIn is the behavior of a box or a oneBranch.
type standIn struct {
	*model
	result, fault *question
	passes        *question // nil for a box
}

// A focus is the one of sketch.foci that a run looks at.
type focus struct {
	pick   *question
	picked int // plus 1
}

var standInResults = []bt.Status{bt.Running, bt.Success, bt.Failure, bt.Skipped}

func (r *rewriter) standIn(s *bt.Spec, n *bt.Node) {
	in := &standIn{model: r.model, fault: r.addFault(n, "", "")}
	words := []string{"RUNNING", "SUCCESS", "FAILURE"}
	if maySkip(n) { // a sequence remembers which children were skipped, so this answer is costly
		words = append(words, "SKIPPED")
	}
	in.result = r.add(&question{node: n, words: words}, "")
	if r.sketch.standIns[n.ID()] == oneBranch {
		in.passes = r.add(&question{node: n, words: []string{"TICKS", "PASSES"}, midTick: true}, "")
	}
	first := in.passes != nil && r.pick == nil
	if first {
		r.pick = r.add(&question{node: n, words: make([]string, len(r.sketch.foci))}, "")
	}
	m := *s.Manifest
	m.Build = func(b *bt.Builder) (bt.Behavior, error) {
		if first {
			b.Keep(&in.picked)
		}
		return in, nil
	}
	m.NoLocals = false
	s.Manifest = &m
}

// passOnSkips are built-in nodes that are skipped only if a child is.
var passOnSkips = []string{
	"Sequence", "SequenceWithMemory", "ReactiveSequence", "Fallback", "FallbackWithMemory", "ReactiveFallback", "Parallel", "ParallelAll",
	"Inverter", "ForceSuccess", "ForceFailure", "Repeat", "RetryUntilSuccessful", "Timeout", "Delay", "SubTree",
}

func maySkip(n *bt.Node) bool {
	if slices.ContainsFunc(n.Attrs(), func(a bt.Attr) bool { return a.Name == "_skipIf" || a.Name == "_while" }) {
		return true
	}
	for i := range n.NumChildren() {
		if maySkip(n.Child(i)) {
			return true
		}
	}
	return n.NumChildren() > 0 && !slices.Contains(passOnSkips, n.Tag())
}

func (s *standIn) Tick(n *bt.Node) bt.Status {
	child, passed := s.childInFocus(n), false
	if child != nil && !child.Status().Completed() {
		if passed = s.player.answer(s.passes) > 0; !passed {
			child.Tick()
		}
	}
	s.mayAbort(n, s.fault)
	status := standInResults[s.player.answer(s.result)]
	// A Parallel passes over an unfinished child only by ending, and is skipped only if all its children are.
	if !status.Completed() && passed || status == bt.Skipped && child != nil && child.Status() != bt.Skipped {
		status = bt.Failure
	}
	if status.Completed() {
		n.ResetChildren()
	}
	return status
}

func (s *standIn) childInFocus(n *bt.Node) *bt.Node {
	if s.passes == nil {
		return nil
	}
	if s.picked == 0 {
		s.picked = s.player.answer(s.pick) + 1
	}
	child := s.engine.Node(s.sketch.foci[s.picked-1].ID())
	for child != nil && child.Parent() != n {
		child = child.Parent()
	}
	return child
}

// Halt may abort, as a script or a TryCatch that the sketch leaves out may.
func (s *standIn) Halt(n *bt.Node) {
	if n.Status() == bt.Running {
		s.mayAbort(n, s.fault)
	}
}
