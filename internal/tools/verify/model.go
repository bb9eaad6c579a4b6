package verify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/script"
)

// A model is a tree that asks a question wherever the world decides. Its nodes have the IDs of
// those in names.tree, which is the tree as it would run.
type model struct {
	*names
	agreement
	focus
	subject   Subject
	catalog   *leaves.Catalog
	lasting   map[*bt.Node]lastingLeaf
	sketch    sketch
	flow      *dataflow
	engine    *bt.Tree
	start     []byte // the state before the first tick
	sites     []site // by node ID
	questions []*question
	pause     *question // nil if a pause would run no script
	variables []variable
	sized     []*bt.Node // the nodes whose count, list or duration the world is free to choose
	obstacles []string   // what keeps the tree from being modelled
	opaque    bool       // some obstacle may write any entry, so that no sketch can hide it

	player  player // of the move under way
	visits  int    // of nodes, in that move
	aborted bool
	unwound bool // an abort in it ended only a guard or a clean-up
}

// A lastingLeaf is what a declared stream or wait attaches to its node.
type lastingLeaf interface {
	// Limited reports whether it may have a duration or a timeout.
	Limited() bool
	// Lingers reports whether a message of its own stays in force after a halt.
	Lingers() bool
}

func lastingLeaves(tree *bt.Tree) map[*bt.Node]lastingLeaf {
	found := map[*bt.Node]lastingLeaf{}
	for n, part := range tree.Attachments() {
		if lasting, ok := part.(lastingLeaf); ok {
			found[n] = lasting
		}
	}
	return found
}

// A variable is an entry that the model itself writes.
type variable struct{ inTree, inModel *bt.Entry }

// A site holds the questions of one node.
type site struct {
	leaf      *question
	onEntry   []*question
	onExit    *question // only of a node whose scripts may fail on an unknown value
	rounds    *question // of a loop whose count or list is unknown
	eachRound *question // one of onEntry that a While asks before each round, and not during one
	waits     *question // whether the clean-up of a Finally is held back
	dropped   *question // and whether it is dropped

	finite     bool // rounds is about a list, which has an end
	reads      bool // the model's node reads some entry
	obstructed bool
}

// A question has a few possible answers, which words name.
type question struct {
	id    int32
	node  *bt.Node
	label string
	words []string
	guess string // set if some answers may be impossible; names the unknown entry that decides
	rare  bool   // its first word is that nothing happens, and its other is an interruption

	midTick bool // a control asks it in the middle of its own tick

	statuses  []bt.Status // of a leaf; its last word is abortWord, which has none
	contained bool        // the tick can go on after that word: the leaf is a condition in a clean-up or the guard of a PauseUnless
	mishap    bool        // its last status is a Failure that only a fault brings about, so no way to an end relies on it
	alike     *likeness   // of a condition that others must agree with

	timer *bt.Timer

	entry  *bt.Entry // stands in for an unknown value while the node is ticked
	values []script.Value
}

const (
	abortWord = "ABORT" // as an unknown condition does
	firesWord = "FIRES"
)

var (
	timerWords = []string{"WAITS", firesWord}
	faultWords = []string{"WORKS", abortWord}
	pauseWords = []string{"GOES_ON", "PAUSED"}
)

// momentary reports whether an answer is an event, which the first word is the absence of.
func (q *question) momentary() bool { return q.timer != nil || q.rare }

// isGuess reports whether an ordinary answer may be impossible.
func (q *question) isGuess() bool { return q.guess != "" && !q.rare }

func (q *question) async() bool { return slices.Contains(q.statuses, bt.Running) }

func (q *question) aborts(answer int) bool { return q.statuses != nil && answer == len(q.statuses) }

// A player answers the questions of a move, and sees what the nodes do.
type player interface {
	answer(q *question) int
	entered(n *bt.Node)
	left(n *bt.Node, result bt.Status)
}

func newModel(subject Subject, catalog *leaves.Catalog, names *names, sketch sketch) (*model, error) {
	m := &model{
		names: names, agreement: agreement{classes: map[string]int{}}, subject: subject, catalog: catalog, sketch: sketch,
		flow: newDataflow(names.tree, sketch), sites: make([]site, names.tree.Len()), lasting: lastingLeaves(names.tree),
	}
	r := rewriter{model: m, free: map[*bt.Manifest]*bt.Manifest{}}
	var err error
	if m.engine, err = bt.Build(r.rewrite(names.tree.Root())); err != nil {
		return nil, err
	}
	subject.fill(m.engine)
	for _, bind := range r.bindings {
		bind()
	}
	for _, board := range names.tree.Blackboards() {
		for _, e := range board.Entries() {
			if slices.ContainsFunc(m.flow.writers[e], func(n *bt.Node) bool { return !isFree(n) || m.flow.unknown[e] == "" }) {
				m.variables = append(m.variables, variable{e, m.counterpart(e)})
			}
		}
	}
	for n := range m.engine.Nodes() {
		m.sites[n.ID()].reads = slices.ContainsFunc(n.Uses(), func(use bt.Use) bool { return use.Direction != bt.Out })
	}
	for _, timer := range m.engine.Timers() {
		m.askOnEntry(&question{node: names.tree.Node(timer.Node().ID()), words: timerWords, timer: timer}, "")
	}
	m.superviseCleanUps()
	m.engine.Probe(m.probe)
	m.start = m.engine.Save(nil)
	return m, nil
}

func (m *model) add(q *question, suffix string) *question {
	q.id, q.label = int32(len(m.questions)), m.labels[q.node.ID()]+suffix
	m.questions = append(m.questions, q)
	return q
}

// addFault returns the question whether a node aborts the tick for a reason that the model lacks.
func (m *model) addFault(n *bt.Node, suffix, guess string) *question {
	return m.add(&question{node: n, words: faultWords, rare: true, guess: guess}, suffix)
}

func (m *model) mayAbort(n *bt.Node, fault *question) {
	if !m.aborted && m.player.answer(fault) > 0 {
		m.abort(n)
	}
}

func (m *model) abort(n *bt.Node) {
	m.aborted = true
	n.Abort(errAborted)
}

func (m *model) askOnEntry(q *question, suffix string) {
	s := &m.sites[q.node.ID()]
	s.onEntry = append(s.onEntry, m.add(q, suffix))
}

// errAborted is the end of a tick in which a leaf answered abortWord.
var errAborted = errors.New("aborted")

// play makes one move: a tick, or a halt from outside. Time stands still; timers expire by being fired.
func (m *model) play(p player, halt bool) (status bt.Status, err error) {
	m.player, m.visits, m.aborted, m.unwound = p, 0, false, false
	if halt {
		err = m.engine.Halt()
	} else {
		status, err = m.tick()
	}
	if err != nil || m.unwound { // which left nodes without a word to the probe
		for _, q := range m.questions {
			q.forget()
		}
	}
	return status, err
}

func (m *model) tick() (bt.Status, error) {
	if m.pause != nil && m.engine.Root().Status() == bt.Running && m.player.answer(m.pause) > 0 {
		if err := m.engine.Suspend(); err != nil {
			return bt.Failure, err
		}
	}
	return m.engine.Tick(0)
}

// Tick makes the model the behavior of every free leaf.
func (m *model) Tick(n *bt.Node) bt.Status {
	q := m.sites[n.ID()].leaf
	answer := m.player.answer(q)
	if q.aborts(answer) && q.contained {
		m.answerUnknown(n)
	} else if q.aborts(answer) {
		m.abort(n)
	}
	return q.statuses[answer]
}

// maxVisitsPerNode stops a control that goes round and round within one tick.
const maxVisitsPerNode = 1000

func (m *model) probe(n *bt.Node, result bt.Status) {
	site := &m.sites[n.ID()]
	if result != bt.Idle {
		for _, q := range site.onEntry {
			q.forget()
		}
		if site.onExit != nil && result.Completed() {
			m.mayAbort(n, site.onExit)
		}
		if parent := n.Parent(); parent != nil && result == bt.Success {
			m.guessValue(m.sites[parent.ID()].eachRound)
		}
		m.player.left(n, result)
		return
	}
	if m.visits++; m.visits > maxVisitsPerNode*len(m.sites) {
		n.Abort(fmt.Errorf("one tick visits nodes more than %d times", m.visits-1))
	}
	for _, q := range site.onEntry {
		switch {
		case q.rare:
			m.mayAbort(n, q)
		case q == site.eachRound && n.Child(0).Status() == bt.Running:
		case q.entry != nil:
			m.guessValue(q)
		case q.timer.Pending() && m.player.answer(q) > 0:
			q.timer.Fire()
		}
	}
	m.player.entered(n)
}

func (m *model) guessValue(q *question) {
	if q != nil {
		q.entry.Set(q.values[m.player.answer(q)])
	}
}

// forget keeps an answer out of the saved state.
func (q *question) forget() {
	if q.entry != nil {
		q.entry.Clear()
	}
}

// running reports whether a node is running and not paused, or may be because the sketch hides it in one that is.
func (m *model) running(id int) bool {
	if cover, hidden := m.sketch.cover[id]; hidden {
		id = cover
	}
	n := m.engine.Node(id)
	return n.Status() == bt.Running && !n.Paused()
}
