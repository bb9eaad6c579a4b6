package bt

var _ = addition(Manifest{
	Tag: "Fail", Kind: KindAction, Traits: Traits{Instant: true}, Description: "Fails, and gives a message as the cause.",
	Ports: []PortInfo{{Name: "message", Type: TypeMessage, Description: "Text in which each {key} is filled in."}},
	Build: func(b *Builder) (Behavior, error) { return &failNode{b.messageOf("message")}, nil },
})

type failNode struct{ message *message }

func (f *failNode) Tick(n *Node) Status {
	text := f.message.fill(n)
	n.details().extras.extendRare().failure = text
	if n.tree.log != nil && text != "" {
		n.tree.log(n, "fail", text)
	}
	return Failure
}

// FailureMessage returns what a Fail node said when it was last ticked, and "" for any other node.
func (n *Node) FailureMessage() string { return n.rare().failure }
