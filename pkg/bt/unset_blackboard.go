package bt

var _ = builtin(Manifest{
	Tag: "UnsetBlackboard", Kind: KindAction, Traits: Traits{Instant: true},
	Description: "Removes an entry from the node's own blackboard, and succeeds. Leaves remapped and @ keys alone.",
	Ports:       []PortInfo{{Name: "key", Type: TypeString, Required: true, Description: "The key, without braces."}},
	Build: func(b *Builder) (Behavior, error) {
		return &unsetBlackboard{b.Port("key"), b.Blackboard()}, nil
	},
})

type unsetBlackboard struct {
	key   *Port
	board *Blackboard
}

func (u *unsetBlackboard) Tick(*Node) Status {
	if e := u.board.byKey[u.key.Text()]; e != nil {
		e.Clear()
	}
	return Success
}
