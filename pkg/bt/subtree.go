package bt

import (
	"fmt"

	"github.com/btexec/btexec/pkg/script"
)

const (
	subTreeIDAttr = "ID"
	autoremapAttr = "_autoremap"
	sharedAttr    = "__shared_blackboard" // from version 3: use the outer blackboard itself
)

// SubTree gives root a blackboard of its own. With adds a remapping ("{key}"), a literal or _autoremap.
func SubTree(id string, root *Spec) *Spec { return subTreeType.New(root).With(subTreeIDAttr, id) }

var subTreeType = builtin(Manifest{
	Tag: "SubTree", Kind: KindSubTree, AnyPorts: true, Build: buildSubTree,
	Description: "Runs another tree, which gets a blackboard of its own.",
})

var plainSubTree = &relabel{Success, Failure, Skipped}

func buildSubTree(b *Builder) (Behavior, error) {
	var copies []*pathCopy
	for _, a := range b.Attrs() {
		if key, linked := a.Link(); linked && !a.reserved() && isPath(key) && !b.sharesBlackboard() {
			c := &pathCopy{name: a.Name, path: b.newPath(key, b.Entry(key, In))}
			b.Keep(&c.last)
			copies = append(copies, c)
		}
	}
	b.copies = copies
	if copies == nil {
		return plainSubTree, nil
	}
	return copyingSubTree(copies), nil
}

func (n *Node) sharesBlackboard() bool {
	a, ok := findAttr(n.Attrs(), sharedAttr)
	return ok && a.isTrue()
}

// innerBlackboard returns the blackboard of the tree under a SubTree node, with its attributes applied.
func (b *Builder) innerBlackboard() *Blackboard {
	if b.sharesBlackboard() {
		return b.Blackboard()
	}
	inner := b.tree.newBlackboard(b.Blackboard(), b.Node)
	for _, c := range b.copies {
		c.path.Inner = inner.add(c.name)
	}
	b.copies = nil
	for _, a := range b.Attrs() {
		switch key, linked := a.Link(); {
		case a.Name == autoremapAttr:
			inner.autoremap = a.isTrue()
		case a.reserved() || a.Name == subTreeIDAttr || inner.byKey[a.Name] != nil:
		case linked:
			if inner.remaps == nil {
				inner.remaps = map[string]*remap{}
			}
			inner.remaps[a.Name] = &remap{outer: key}
		default:
			e := inner.add(a.Name)
			e.Set(script.Literal(a.Value))
			e.Writer, e.getsLiteral = b.Node, true
		}
	}
	return inner
}

func (a Attr) isTrue() bool {
	on, _ := TypeBool.Parse(a.Value) // checked with the other attributes
	return on.Int() != 0
}

// A pathCopy gives a subtree a part of an outer entry. Scripts read entries directly, so the part
// is copied to an inner one: when the subtree starts, and whenever it changes.
type pathCopy struct {
	name string
	path *Path
	last script.Value // what was copied last, while the subtree runs
}

type copyingSubTree []*pathCopy

func (s copyingSubTree) Tick(n *Node) Status {
	for _, c := range s {
		c.copyIn(n)
	}
	status := plainSubTree.Tick(n)
	for _, c := range s {
		c.writeBack(status == Running)
	}
	return status
}

func (s copyingSubTree) Halt(n *Node) {
	n.ResetChildren() // so that what they write when halted is there
	for _, c := range s {
		c.writeBack(false)
	}
}

func (c *pathCopy) copyIn(n *Node) {
	value, err := c.path.read()
	if err != nil {
		n.Abort(fmt.Errorf("port %s: %w", c.name, err))
	}
	if inner := c.path.Inner; (n.status != Running || value != c.last) && value != inner.Get() {
		inner.Set(value)
	}
	c.last = value
}

// writeBack serves a key such as robot.speed that is only a name. What a subtree writes over a part
// of a list or record stays in the subtree.
func (c *pathCopy) writeBack(running bool) {
	p := c.path
	isName := len(p.Sources) == 0 || p.Sources[0].Get().Kind() == script.KindNone
	if value := p.Inner.Get(); isName && value != c.last && value.Kind() != script.KindNone {
		p.Exact.Set(value)
		c.last = value
	}
	if !running {
		c.last = script.Value{}
	}
}

// noteCopies tells tools of what copyIn and writeBack may do.
func (p *Path) noteCopies() {
	if p.Inner == nil {
		return
	}
	if p.Inner.Writer != nil {
		p.node.note(p.Inner, In)
		p.node.note(p.Exact, Out)
	}
	p.node.note(p.Inner, Out)
}
