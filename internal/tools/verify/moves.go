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
// another answer left.
//
// Two plays go on in the same ways if they made the same choices before entering a control, have
// since had the same results from its children, and are now in the same state: the control has
// nothing else to keep in its local variables. So the second is dropped there, and n actions in a
// row under ForceSuccess cost n plays, not 2ⁿ. A control that uses the blackboard may have read
// something else on the way, so under it the plays must be the same up to entering the child.
type mover struct {
	*model
	rules

	choices []choice
	made    int // how many of them this play has used
	serial  uint64
	frames  []frame
	history []byte
	merged  map[string]struct{}
	key     []byte
	bytes   int // in merged

	// What the current play has done.
	move
	dropped   bool
	given     []given // by class
	asked     []int   // the classes that have an answer
	guarded   guardState
	disagreed []int // classes that got two answers and could be tied
	herd      herd

	met       []bool // by question
	reached   []bool // by node ID
	unreached int
}

// rules say which moves there are.
type rules struct {
	guard      guard
	interrupts bool       // nodes may abort, and the tree may be halted or paused from outside
	random     *rand.Rand // if set, it makes the choices
	lockstep   bool       // only the moves that a herd allows

	// The uses of a class agree only if it is tied. Remembering an answer keeps plays from merging,
	// and a proof in which they may disagree is still a proof.
	tied map[int]bool
}

// A choice is a question that had several answers. Its serial stands for all the choices up to it.
type choice struct {
	taken, count int
	serial       uint64
}

// A frame is a node being ticked.
type frame struct {
	node         *bt.Node
	made, visits int // how many of each came before its behavior ran
	history      int // where its children's results start in mover.history
}

type given struct {
	word  int8 // plus 1
	binds bool
}

// each calls visit after each move from a state, until it returns false.
func (p *mover) each(from []byte, halt bool, visit func(status bt.Status, err error) bool) {
	p.choices, p.bytes = p.choices[:0], 0
	if len(p.merged) > 1000 || p.merged == nil {
		p.merged = map[string]struct{}{}
	}
	for clear(p.merged); ; {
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
	p.herd = herd{}
}

// next changes the last choice that has another answer, and reports whether there was one.
func (p *mover) next() bool {
	for last := len(p.choices) - 1; last >= 0; last-- {
		if c := &p.choices[last]; c.taken+1 < c.count {
			p.serial++
			c.taken, c.serial, p.choices = c.taken+1, p.serial, p.choices[:last+1]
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
		p.serial++
		p.choices = append(p.choices, choice{0, count, p.serial})
	}
	p.made++
	return p.choices[p.made-1].taken
}

func (p *mover) chooseWord(q *question) int {
	count := len(q.words)
	if !p.interrupts && (q.statuses != nil || q.rare) {
		count--
	}
	if p.lockstep && slices.ContainsFunc(p.frames, func(f frame) bool { return f.node.Manifest().Concurrent }) {
		return p.herd.choose(p, count)
	}
	return p.choose(count)
}

// A herd is the questions that one tick asks under concurrent nodes. Each gets the answer of the
// last one of its size, with one exception. So n actions side by side go a few times n ways, not 3ⁿ.
type herd struct {
	last  [8]int // plus 1, by the number of answers; a Switch6 has the most
	broke bool
}

func (h *herd) choose(p *mover, count int) int {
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
	if p.met[q.id] = true; q.statuses != nil {
		p.reach(q.node)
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
		if p.interrupts && p.choose(2) == 1 {
			return len(q.statuses)
		}
		return int(first.word - 1)
	}
	word := p.chooseWord(q)
	switch volatile := q.alike.volatile != ""; {
	case first.word == 0:
		*first, p.asked = given{int8(word + 1), !volatile && (isGuard || p.tied[class] || p.random != nil)}, append(p.asked, class)
	case int(first.word-1) == word || q.aborts(word) || volatile:
	default:
		p.disagreed = append(p.disagreed, class)
	}
	return word
}

func (p *mover) entered(n *bt.Node) {
	p.frames = append(p.frames, frame{n, p.made, p.visits, len(p.history)})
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
	own := p.frames[len(p.frames)-1]
	p.frames = p.frames[:len(p.frames)-1]
	p.history = append(binary.AppendUvarint(p.history[:own.history], uint64(n.ID())), byte(result))
	replaying := p.made < len(p.choices)
	if p.dropped || replaying || p.made == own.made || len(p.frames) == 0 {
		return
	}
	since := p.frames[len(p.frames)-1]
	if !p.sites[since.node.ID()].blind {
		since = own
	}
	var before uint64
	if since.made > 0 {
		before = p.choices[since.made-1].serial
	}
	key := binary.AppendUvarint(binary.AppendUvarint(p.key[:0], before), uint64(since.visits))
	key = binary.AppendUvarint(key, uint64(len(p.history)-since.history))
	key = append(append(key, p.history[since.history:]...), byte(p.guarded))
	for _, class := range p.asked {
		if g := p.given[class]; g.binds {
			key = append(binary.AppendUvarint(key, uint64(class)), byte(g.word))
		}
	}
	p.key = p.engine.Save(append(key, 0))
	if _, p.dropped = p.merged[string(p.key)]; !p.dropped {
		p.merged[string(p.key)] = struct{}{}
		p.bytes += len(p.key)
	}
}
