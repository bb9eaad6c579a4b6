package bt

var _ = addition(Manifest{
	Tag: "While", Kind: KindDecorator, Traits: Traits{Waits: true},
	Description: "Runs its child again and again while a script is true before each round, until the child fails.",
	Ports:       []PortInfo{{Name: "condition", Type: TypeScript, Required: true, Description: "The script."}},
	Build: func(b *Builder) (Behavior, error) {
		condition, err := b.code("condition")
		w := &whileLoop{condition: scriptCondition{condition}}
		b.Keep(&w.admitted)
		return w, err
	},
})

type whileLoop struct {
	condition scriptCondition

	// admitted is set if the condition held for the next round, and must not be run again for it
	// because it assigns. Any other is, since the blackboard may change between ticks.
	admitted bool
}

// Tick yields after a round that began in this tick, so it ticks the child at most twice.
func (w *whileLoop) Tick(n *Node) Status {
	child := &n.children[0]
	for child.status == Running || w.admitted || w.condition.Tick(n) == Success {
		fresh := child.status != Running
		w.admitted = false
		switch status := n.tickChild(); status {
		case Running:
			return Running
		case Failure, Skipped:
			return n.finish(status)
		}
		if fresh {
			if w.condition.Tick(n) != Success {
				break
			}
			w.admitted = w.condition.program.Assigns()
			return n.Yield()
		}
	}
	return Success
}

func (w *whileLoop) Halt(*Node) { w.admitted = false }
