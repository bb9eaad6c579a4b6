package bt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btexec/btexec/pkg/script"
)

// A Blackboard holds the entries of the root tree or of one use of a subtree.
type Blackboard struct {
	tree      *Tree
	parent    *Blackboard
	node      *Node
	entries   []*Entry
	byKey     map[string]*Entry
	remaps    map[string]*remap
	autoremap bool
}

// An Entry is a named value on a blackboard. It exists from when it is first mentioned, and holds
// none until it is written.
type Entry struct {
	script.Var
	Key   string
	Board *Blackboard

	// The first nodes whose ports or scripts read and write the entry; nil if there is none.
	Reader, Writer *Node

	restores uint64 // writes made by Restore, which are not updates

	hidden      bool // it is a constant, or only the name of a Path, so Entries leaves it out until it is written
	isComputed  bool // some node writes it through an output or a script
	getsLiteral bool // a SubTree or a SetBlackboard writes a literal to it
}

func (t *Tree) newBlackboard(parent *Blackboard, node *Node) *Blackboard {
	b := &Blackboard{tree: t, parent: parent, node: node}
	t.boards = append(t.boards, b)
	return b
}

// Node returns the SubTree node that the blackboard belongs to, or nil for the root's.
func (b *Blackboard) Node() *Node { return b.node }

// Path names the blackboard as BehaviorTree.CPP does: "" for the root's, and otherwise each SubTree
// on the way to it, joined by slashes. One with no name is its ID, "::" and its node's ID plus 1.
func (b *Blackboard) Path() string {
	var names []string
	for ; b.node != nil; b = b.parent {
		name := b.node.Name()
		if b.node.extras().name == "" {
			name += "::" + strconv.Itoa(b.node.ID()+1)
		}
		names = append(names, name)
	}
	slices.Reverse(names)
	return strings.Join(names, "/")
}

// Entries returns the blackboard's own entries, oldest first, including those that hold none.
// Remapped ones belong to an outer blackboard.
func (b *Blackboard) Entries() []*Entry { return b.entries }

// Find is Entry, but returns nil rather than make one.
func (b *Blackboard) Find(key string) *Entry {
	_, _, e := b.find(key)
	return e
}

// Unused returns the attributes of the blackboard's SubTree node that name an entry which nothing
// in the subtree mentions.
func (b *Blackboard) Unused() (names []string) {
	for _, a := range b.node.Attrs() {
		e := b.byKey[a.Name]
		if r := b.remaps[a.Name]; r != nil && !r.used || e != nil && e.Reader == nil && !e.isComputed {
			names = append(names, a.Name)
		}
	}
	return names
}

// A remap makes a key of a subtree stand for one of the tree round it.
type remap struct {
	outer string
	used  bool
}

// Get returns the value of a key, or none.
func (b *Blackboard) Get(key string) script.Value {
	if e := b.Find(key); e != nil {
		return e.Get()
	}
	return script.Value{}
}

// Set writes a value. It may be called between ticks.
func (b *Blackboard) Set(key string, value script.Value) {
	e := b.Entry(key)
	e.reveal()
	e.Set(value)
}

// reveal makes a hidden entry an ordinary one.
func (e *Entry) reveal() {
	if e.hidden {
		e.hidden = false
		e.Clear()
		e.Board.entries = append(e.Board.entries, e)
	}
}

// Entry returns the entry that a key means here, following "@" and remapping, and making the entry
// if need be.
func (b *Blackboard) Entry(key string) *Entry {
	owner, key, e := b.find(key)
	if e == nil {
		e = owner.add(key)
	}
	return e
}

// find returns the blackboard that owns a key, its name there, and its entry if it has one.
func (b *Blackboard) find(key string) (*Blackboard, string, *Entry) {
	for {
		if rootKey, ok := strings.CutPrefix(key, "@"); ok {
			b, key = b.tree.Blackboard(), rootKey
		}
		if e := b.byKey[key]; e != nil {
			return b, key, e
		}
		if r := b.remaps[key]; r != nil {
			key, r.used = r.outer, true
		} else if !b.autoremap || strings.HasPrefix(key, "_") {
			return b, key, nil
		}
		b = b.parent
	}
}

func (b *Blackboard) add(key string) *Entry {
	e := &Entry{Key: key, Board: b}
	if b.byKey == nil {
		b.byKey = map[string]*Entry{}
	}
	b.byKey[key] = e
	b.entries = append(b.entries, e)
	b.tree.entries = append(b.tree.entries, e)
	return e
}

// Entry returns an entry of the node's blackboard, and notes that the node reads or writes it.
func (n *Node) Entry(key string, use Direction) *Entry {
	e := n.Blackboard().Entry(key)
	n.note(e, use)
	if use == Out {
		e.isComputed = true
	}
	return e
}

func (n *Node) note(e *Entry, use Direction) {
	if use != In {
		e.reveal()
	}
	if !n.tree.built {
		extras := n.extend()
		extras.uses = append(extras.uses, Use{e, use})
	}
	if e.Reader == nil && use != Out {
		e.Reader = n
	}
	if e.Writer == nil && use != In {
		e.Writer = n
	}
}

// A Use is a mention of an entry by a node's port or script.
type Use struct {
	Entry     *Entry
	Direction Direction
}

// Uses returns what the node's ports and scripts read and write, perhaps with repeats. It lacks
// the entries whose keys come from the blackboard at run time, and those that are only unset.
func (n *Node) Uses() []Use { return n.extras().uses }

func (e *Entry) restore(value script.Value) {
	e.Set(value)
	e.restores++
}

func (e *Entry) updates() uint64 { return e.Writes() - e.restores }

// A watch notices writes to an entry. It must be given to Builder.Keep.
type watch struct {
	entry *Entry
	seen  uint64
}

// watch returns a watch to which every write so far is new.
func (e *Entry) watch() watch { return watch{entry: e} }

// updated reports whether the entry has a value that was written since the last call.
func (w *watch) updated() bool {
	updated := w.pending()
	w.seen = w.entry.updates()
	return updated
}

func (w *watch) pending() bool {
	return w.seen != w.entry.updates() && w.entry.Get().Kind() != script.KindNone
}
