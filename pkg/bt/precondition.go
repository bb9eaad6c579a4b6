package bt

var _ = builtin(Manifest{
	Tag: "Precondition", Kind: KindDecorator,
	Description: "Starts its child only if a script is true. Does not test it again while the child runs.",
	Ports: []PortInfo{
		{Name: "if", Type: TypeScript, Required: true, Description: "The condition."},
		{Name: "else", Type: TypeStatus, Default: "FAILURE", Description: "What to return if it is false."},
	},
	Build: func(b *Builder) (Behavior, error) {
		test, err := b.code("if")
		return &precondition{scriptCondition{test}, b.Port("else")}, err
	},
})

type precondition struct {
	condition scriptCondition
	otherwise *Port
}

func (p *precondition) Tick(n *Node) Status {
	if n.children[0].status == Running || p.condition.Tick(n) == Success {
		return n.tickChild()
	}
	return n.finish(p.otherwise.Status())
}
