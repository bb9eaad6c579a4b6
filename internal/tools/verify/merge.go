package verify

import (
	"encoding/binary"

	"github.com/btexec/btexec/pkg/bt"
)

// A merger recognises a point in the middle of a tick that an earlier play has passed, from the same
// state or from any other. All that can follow has been played then, so the later play is dropped.
// Thus n actions in a row cost n plays, and not n from each of n states.
//
// Such a point is the saved state, and the local variables of the controls whose ticks are under
// way. Those cannot be read. But a control depends only on what Node.Save shows and on its
// children's results, so a record of all that it has seen in this tick stands for them.
type merger struct {
	frames  []frame
	history []byte // the records of the frames, outermost first
	passed  map[string]struct{}
	bytes   int // in passed
	key     []byte
}

// maxPassedBytes is how much a merger may carry over from one state to the next.
const maxPassedBytes = 64 << 20

// A frame is a node whose tick is under way.
type frame struct {
	node        *bt.Node
	before      bt.Status
	made        int  // the choices before its behavior ran
	start, body int  // where in the history its record begins, and where what it saw on entry ends
	noLocals    bool // see bt.Traits
	inHalt      bool // it or a node above was ticked by a Halt, of which there is no record
}

// forget must be called when some play that follows a passed point will not be made.
func (g *merger) forget() {
	if len(g.passed) > 100 || g.passed == nil {
		g.passed = map[string]struct{}{}
	}
	clear(g.passed)
	g.bytes = 0
}

func (g *merger) top() *frame {
	if len(g.frames) == 0 {
		return nil
	}
	return &g.frames[len(g.frames)-1]
}

func (g *merger) push(n *bt.Node, made int) {
	f := frame{node: n, before: n.Status(), made: made, noLocals: n.Manifest().NoLocals, inHalt: n.Parent() != nil}
	if parent := g.top(); parent != nil {
		f.inHalt = parent.inHalt || n.Parent() != parent.node
		if parent.noLocals {
			g.history = g.history[:parent.body]
		}
	}
	f.start = len(g.history)
	g.history = append(binary.AppendUvarint(g.history, uint64(n.ID())), byte(f.before))
	if n.NumChildren() > 0 && !f.noLocals {
		g.history = n.Save(g.history)
	}
	f.body = len(g.history)
	g.frames = append(g.frames, f)
}

// pop replaces the innermost record with what the node's parent sees of it.
func (g *merger) pop(result bt.Status, sites []site) frame {
	own := *g.top()
	g.frames = g.frames[:len(g.frames)-1]
	g.history = append(binary.AppendUvarint(g.history[:own.start], uint64(own.node.ID())), byte(own.before), byte(result))
	if parent := g.top(); parent != nil && !parent.noLocals && sites[parent.node.ID()].reads {
		g.history = parent.node.Save(g.history)
	}
	return own
}

// saw records an answer that the innermost node got in the middle of its own tick.
func (g *merger) saw(word int) { g.history = append(g.history, 0, 0xff, byte(word)) }

// seen reports whether a point was passed before. rest is what the mover adds to the frames.
func (g *merger) seen(engine *bt.Tree, rest []byte) bool {
	key := append(binary.AppendUvarint(g.key[:0], uint64(len(g.history))), g.history...)
	key = append(binary.AppendUvarint(key, uint64(len(rest))), rest...)
	g.key = engine.Save(key)
	if _, ok := g.passed[string(g.key)]; ok {
		return true
	}
	g.passed[string(g.key)] = struct{}{}
	g.bytes += len(g.key)
	return false
}
