package bt

// rounds counts the rounds of a loop. A verifier can take over the question whether there is
// another, and so try a loop of any length in a few states.
type rounds struct {
	done   int
	decide func() bool // if set, it answers in place of the count, which stays 0
}

// keepRounds is Keep for a loop's count.
func (b *Builder) keepRounds(r *rounds) {
	b.Keep(&r.done)
	if b.tree.loops == nil {
		b.tree.loops = map[*Node]*rounds{}
	}
	b.tree.loops[b.Node] = r
}

// more reports whether a loop of that many rounds, or an endless one, has any left.
func (r *rounds) more(limit int) bool {
	if r.decide != nil {
		return r.decide()
	}
	return r.done < limit || limit == endless
}

func (r *rounds) count() {
	if r.decide == nil {
		r.done++
	}
}

// DecideRounds makes a built-in loop call more whenever it would compare its rounds with its count
// or the length of its list. Every round then gets the first item. It is for verifiers, and panics
// if the node is no such loop.
func (n *Node) DecideRounds(more func() bool) { n.tree.loops[n].decide = more }
