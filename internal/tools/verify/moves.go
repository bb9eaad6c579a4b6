package verify

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
)

// A move is a tick, or a halt from outside, with the answer to each question that it asked.
type move struct {
	halt    bool
	answers []answer
}

type answer struct{ question, word int32 }

// A mover plays every move from a state, by replaying the same choices up to the last one that has
// another answer left. It drops a play at a point that an earlier one has passed.
type mover struct {
	*model
	rules
	merger
	*coverage

	choices []choice
	made    int // how many of them this play has used
	rest    []byte

	// What the current play has done.
	move
	dropped   bool
	given     []given // by class
	asked     []int   // the classes that have an answer
	guarded   guardState
	disagreed []int   // classes that got two answers and could be tied
	lists     listUse // only under a policy
	inStep    sharedAnswers

	met []bool // by question
}

// rules say which moves there are.
type rules struct {
	guard      guard
	interrupts bool       // nodes may abort, and the tree may be halted or paused from outside
	random     *rand.Rand // if set, it makes the choices
	lockstep   bool       // only the moves that sharedAnswers allow
	hurried    bool       // the answers that end things come first, and the tree may be paused
	certain    bool       // only the moves that meet no guess
	reaching   bool       // the moves are to show that nodes can be reached, so a wait with no timeout does not fail
	policy     *policy    // if set, it answers all but the guesses

	// The uses of a class agree only if it is tied. Remembering an answer keeps plays from merging,
	// and a proof in which they may disagree is still a proof.
	tied map[int]bool
}

// A choice is a question that had several answers.
type choice struct{ taken, count int }

type given struct {
	word  int8 // plus 1
	binds bool
}

// each calls visit after each move from a state, until it returns false.
func (p *mover) each(from []byte, halt bool, visit func(status bt.Status, err error) bool) {
	p.choices = p.choices[:0]
	if p.passed == nil || p.bytes > maxPassedBytes {
		p.forget()
	}
	for {
		p.engine.Restore(from)
		p.reset(halt)
		if !visit(p.play(p, halt)) || !p.next() {
			return
		}
	}
}

func (p *mover) reset(halt bool) {
	for _, class := range p.asked {
		p.given[class] = given{}
	}
	p.made, p.frames, p.asked, p.disagreed = 0, p.frames[:0], p.asked[:0], p.disagreed[:0]
	p.move, p.history, p.dropped, p.guarded = move{halt, p.answers[:0]}, p.history[:0], false, unasked
	p.inStep, p.lists = sharedAnswers{}, listUse{}
}

// next changes the last choice that has another answer, and reports whether there was one.
func (p *mover) next() bool {
	for last := len(p.choices) - 1; last >= 0; last-- {
		if c := &p.choices[last]; c.taken+1 < c.count {
			c.taken, p.choices = c.taken+1, p.choices[:last+1]
			return true
		}
	}
	return false
}

func (p *mover) choose(count int) int {
	if p.random != nil {
		return p.random.IntN(count)
	}
	if p.made == len(p.choices) {
		p.choices = append(p.choices, choice{0, count})
	}
	p.made++
	return p.choices[p.made-1].taken
}

func (p *mover) chooseWord(q *question) int {
	count := len(q.words)
	mayPause := p.hurried && q == p.pause
	if !p.interrupts && !mayPause && (q.statuses != nil || q.rare) {
		count--
	}
	if q.mishap && (!p.interrupts || p.reaching && q.node.Manifest().Awaits != "") {
		count = len(q.statuses) - 1
	}
	if p.policy != nil && !q.isGuess() {
		return min(p.policy.word(q), count-1)
	}
	if p.hurried && !q.rare {
		return count - 1 - p.choose(count)
	}
	if p.lockstep && slices.ContainsFunc(p.frames, func(f frame) bool { return f.node.Manifest().Concurrent }) {
		return p.inStep.choose(p, count)
	}
	return p.choose(count)
}

// sharedAnswers answers the questions that one tick asks under concurrent nodes. Each gets the answer of
// the last one of its size, with one exception. So n actions side by side go a few times n ways, not 3ⁿ.
type sharedAnswers struct {
	last  [8]int // plus 1, by the number of answers; a Switch6 has the most
	broke bool
}

func (h *sharedAnswers) choose(p *mover, count int) int {
	last := &h.last[count]
	if *last == 0 || !h.broke {
		word := p.choose(count) + 1
		*last, h.broke = word, h.broke || *last != 0 && *last != word
	}
	return *last - 1
}

func (p *mover) answer(q *question) (word int) {
	if p.dropped {
		return 0
	}
	p.met[q.id] = true
	if q.statuses != nil {
		p.reach(q.node)
	}
	if p.certain && q.isGuess() {
		p.dropped = true
		return 0
	}
	isGuard := p.guard.asks(q)
	if q.alike != nil && (q.alike.stateless || isGuard) {
		word = p.agree(q, isGuard)
	} else {
		word = p.chooseWord(q)
	}
	if isGuard {
		p.guarded = max(p.guarded, p.guard.after(q, word))
	}
	if q.midTick {
		p.saw(word)
	}
	p.answers = append(p.answers, answer{q.id, int32(word)})
	return word
}

func (p *mover) agree(q *question, isGuard bool) int {
	class := p.classOf(q.alike)
	for class >= len(p.given) {
		p.given = append(p.given, given{})
	}
	first := &p.given[class]
	if first.binds {
		if p.interrupts && !q.contained && p.choose(2) == 1 {
			return len(q.statuses)
		}
		return int(first.word - 1)
	}
	word := p.chooseWord(q)
	switch volatile := q.alike.volatile != ""; {
	case first.word == 0:
		*first, p.asked = given{int8(word + 1), !volatile && (isGuard || p.tied[class] || p.random != nil)}, append(p.asked, class)
	case int(first.word-1) == word || q.aborts(word) && !q.contained || volatile:
	default:
		p.disagreed = append(p.disagreed, class)
	}
	return word
}

func (p *mover) entered(n *bt.Node) {
	p.push(n, p.made)
	if p.policy != nil && p.sites[n.ID()].finite && n.Status() != bt.Running {
		p.lists.started = append(p.lists.started, n.ID())
	}
	if n.NumChildren() > 0 {
		p.reach(n)
	}
}

// reach notes that a control was entered, or that a leaf did its work.
func (p *mover) reach(n *bt.Node) {
	if !p.reached[n.ID()] && !p.dropped && len(p.disagreed) == 0 {
		p.reached[n.ID()] = true
		p.unreached--
	}
}

func (p *mover) left(n *bt.Node, result bt.Status) {
	if result != bt.Skipped && p.sites[n.ID()].leaf == nil {
		p.reach(n)
	}
	for p.top().node != n { // an abort that n has caught left these without a result
		p.frames = p.frames[:len(p.frames)-1]
	}
	own := p.pop(result, p.sites)
	parent := p.top()
	if p.policy != nil { // whose moves are all needed, so none is dropped
		if parent != nil && p.sites[parent.node.ID()].finite && result != bt.Running {
			p.lists.advanced = append(p.lists.advanced, parent.node.ID())
		}
		return
	}
	replaying := p.made < len(p.choices)
	if !p.dropped && !replaying && p.made > own.made && parent != nil && !own.inHalt && !p.halt && !p.aborted {
		p.dropped = p.seen(p.engine, p.memory())
	}
}

// memory returns what the play has done so far that can bear on the rest of it, and is in no node.
func (p *mover) memory() []byte {
	rest := p.rest[:0]
	rest = append(rest, byte(p.guarded))
	for _, class := range p.asked {
		if g := p.given[class]; g.binds {
			rest = append(binary.AppendUvarint(rest, uint64(class)), byte(g.word))
		}
	}
	p.rest = rest
	return rest
}
