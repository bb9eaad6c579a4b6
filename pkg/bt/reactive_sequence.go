package bt

// ReactiveSequence ticks its children in order while they succeed, from the first on every tick.
// If an earlier child no longer succeeds, it halts the one that was running.
func ReactiveSequence(children ...*Spec) *Spec { return reactiveSequenceType.New(children...) }

var reactiveSequenceType = builtin(reactiveManifest("ReactiveSequence", Success,
	"Ticks its children from the first on every tick, until one fails or is running."))

// reactive is a reactive sequence or fallback.
type reactive struct {
	advanceOn Status

	// running is the child that was left running, else 0. It decides nothing, but saves looking
	// through the later children for one to halt.
	running int
}

func reactiveManifest(tag string, advanceOn Status, description string) Manifest {
	return Manifest{
		Tag: tag, Kind: KindControl, Description: description, Traits: Traits{Reactive: true},
		Build: func(b *Builder) (Behavior, error) {
			r := &reactive{advanceOn: advanceOn}
			b.Keep(&r.running)
			return r, nil
		},
	}
}

func (r *reactive) Tick(n *Node) Status {
	t := n.tree
	children, skipped := n.children, 0
	for i := range children {
		child := &children[i]
		switch status := t.settle(child, child.run()); status {
		case r.advanceOn:
			child.status = Idle
		case Skipped:
			child.Reset()
			skipped++
		default:
			if r.running > i {
				children[r.running].Reset()
			}
			r.running = i
			if status != Running {
				child.status, r.running = Idle, 0
			}
			return status
		}
	}
	r.running = 0
	if skipped == len(children) {
		return Skipped
	}
	return r.advanceOn
}

func (r *reactive) Halt(*Node) { r.running = 0 }
