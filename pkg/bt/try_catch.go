package bt

var _ = builtin(Manifest{
	Tag: "TryCatch", Kind: KindControl, MinChildren: 2, Traits: Traits{Memory: true},
	Description: "Ticks all but its last child as a Sequence. If one fails, runs the last child and then fails.",
	Ports: []PortInfo{
		{Name: "catch_on_halt", Type: TypeBool, Default: "false", Description: "Also tick the last child, once, when halted before it."},
	},
	Build: func(b *Builder) (Behavior, error) {
		t := &tryCatch{try: chain{advanceOn: Success, children: b.children[:len(b.children)-1]}, catchOnHalt: b.Port("catch_on_halt")}
		b.Keep(&t.try.place)
		return t, nil
	},
})

type tryCatch struct {
	try         chain
	catchOnHalt *Port
}

func (t *tryCatch) Tick(n *Node) Status {
	last := len(n.children) - 1
	if n.children[last].status != Running {
		if status := t.try.Tick(n); status != Failure {
			return status
		}
	}
	if n.children[last].Tick() == Running {
		return Running
	}
	return n.finish(Failure)
}

func (t *tryCatch) Halt(n *Node) {
	t.try.Halt(n)
	catch := &n.children[len(n.children)-1]
	if n.tree.aborting || catch.status == Running || !t.catchOnHalt.IsSet() || !t.catchOnHalt.Bool() {
		return
	}
	n.ResetChildren()
	catch.tickInHalt()
}

func (t *tryCatch) Place() int { return t.try.place }
