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
	length     int    // how many of the children are in it
	advanceOn  Status // Success for a sequence, Failure for a fallback
	yields     bool
	keepsPlace bool
}

func (c chain) manifest(tag, description string) Manifest {
	return Manifest{
		Tag: tag, Kind: KindControl, Description: description, Traits: Traits{Memory: true, NoLocals: true, Waits: c.yields},
		Build: func(b *Builder) (Behavior, error) {
			use := c
			use.length = len(b.children)
			b.Keep(&use.place)
			return &use, nil
		},
	}
}

func (c *chain) Tick(n *Node) Status {
	children := n.children[:c.length]
	for i := c.place; i < len(children); i++ {
		c.place = i
		child := &children[i]
		yield := c.yields && child.status != Running
		switch status := child.Tick(); status {
		case c.advanceOn:
			if yield && i+1 < len(children) {
				c.place++
				return n.Yield()
			}
		case Running:
			return Running
		case Skipped:
		default:
			c.Halt(n)
			resetAll(children[:i+1])
			return status
		}
	}
	c.place = 0
	status := Skipped
	for i := range children {
		if children[i].status != Skipped {
			status = c.advanceOn
		}
		children[i].Reset()
	}
	return status
}

func (c *chain) Halt(*Node) {
	if !c.keepsPlace {
		c.place = 0
	}
}

func (c *chain) Place() int { return c.place }
