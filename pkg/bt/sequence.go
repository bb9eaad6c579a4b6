package bt

// SequenceWithMemory ticks its children in order while they succeed, and resumes at the one that
// is running. It starts from the first again after it finishes or is halted.
func SequenceWithMemory(children ...*Spec) *Spec { return sequenceWithMemoryType.New(children...) }

var (
	sequenceWithMemoryType = builtin(chain{advanceOn: Success}.manifest("SequenceWithMemory",
		`The same as Sequence; in a file that declares BTCPP_format="4", the same as SequenceStar.`))
	_ = builtin(chain{advanceOn: Success}.manifest("Sequence",
		"Ticks its children in order until one fails, resuming at the one that is running."))
	_ = builtin(chain{advanceOn: Success, yields: true}.manifest("AsyncSequence",
		"A Sequence that ends the tick after each child that succeeds at once."))
	sequenceStarType = builtin(chain{advanceOn: Success, yields: true, keepsPlace: true}.manifest("SequenceStar",
		"An AsyncSequence that keeps its place after a failure or a halt."))

	sequenceWithMemory4Type = func() Manifest {
		m := *sequenceStarType
		m.Tag = sequenceWithMemoryType.Tag
		return m
	}()
)

// chain is a sequence or a fallback with memory.
type chain struct {
	place      int
	children   []Node // those of its node that are in it
	advanceOn  Status // Success for a sequence, Failure for a fallback
	yields     bool
	keepsPlace bool
}

func (c chain) manifest(tag, description string) Manifest {
	return Manifest{
		Tag: tag, Kind: KindControl, Description: description, Traits: Traits{Memory: true, NoLocals: true, Waits: c.yields},
		Build: func(b *Builder) (Behavior, error) {
			use := c
			use.children = b.children
			b.Keep(&use.place)
			return &use, nil
		},
	}
}

func (c *chain) Tick(n *Node) Status {
	t := n.tree
	for uint(c.place) < uint(len(c.children)) {
		child := &c.children[c.place]
		before := child.status
		switch status := t.settle(child, child.run()); status {
		case Running:
			return Running
		case c.advanceOn:
			c.place++
			if c.yields && before != Running && c.place < len(c.children) {
				return t.yield()
			}
		case Skipped:
			c.place++
		default:
			return c.cutShort(status)
		}
	}
	c.place = 0
	children := c.children
	for i := range children {
		if children[i].status == Skipped {
			return c.finishWithSkipped(i)
		}
		children[i].status = Idle
	}
	return c.advanceOn
}

// cutShort ends the chain with the result of the child at its place.
func (c *chain) cutShort(result Status) Status {
	ticked := c.children[:c.place+1]
	c.Halt(nil)
	resetAll(ticked)
	return result
}

// finishWithSkipped resets the children from the first that was skipped, and returns the result.
func (c *chain) finishWithSkipped(first int) Status {
	rest := c.children[first:]
	allSkipped := countWithStatus(rest, Skipped) == len(c.children)
	resetAll(rest)
	if allSkipped {
		return Skipped
	}
	return c.advanceOn
}

func (c *chain) Halt(*Node) {
	if !c.keepsPlace {
		c.place = 0
	}
}

func (c *chain) Place() int { return c.place }
