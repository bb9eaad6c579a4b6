package bt

var (
	_ = builtin(updatedManifest("WasEntryUpdated", KindAction, Failure,
		"Succeeds if an entry was written since this node last looked, and otherwise fails."))
	_ = builtin(updatedManifest("SkipUnlessUpdated", KindDecorator, Skipped,
		"Starts its child if an entry was written since this node last looked, and is otherwise SKIPPED."))
	_ = builtin(updatedManifest("WaitValueUpdate", KindDecorator, Running,
		"Starts its child if an entry was written since this node last looked, and is otherwise RUNNING."))
)

func updatedManifest(tag string, kind Kind, otherwise Status, description string) Manifest {
	return Manifest{
		Tag: tag, Kind: kind, Description: description, Traits: Traits{Instant: kind == KindAction, Waits: otherwise == Running},
		Ports: []PortInfo{{Name: "entry", Type: TypeKey, Required: true, Description: "The entry to watch."}},
		Build: func(b *Builder) (Behavior, error) {
			u := &entryUpdated{b.Port("entry").Entry().watch(), otherwise}
			b.Keep(&u.watch)
			return u, nil
		},
	}
}

type entryUpdated struct {
	watch     watch
	otherwise Status
}

func (u *entryUpdated) Tick(n *Node) Status {
	switch {
	case len(n.children) == 0:
		return SuccessIf(u.watch.updated())
	case n.children[0].status == Running || u.watch.updated():
		return n.tickChild()
	}
	return u.otherwise
}
