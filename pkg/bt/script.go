package bt

import "github.com/btexec/btexec/pkg/script"

var (
	_ = builtin(Manifest{
		Tag: "Script", Kind: KindAction, Traits: Traits{Instant: true}, Description: "Runs a script and succeeds.",
		Ports: []PortInfo{{Name: "code", Type: TypeScript, Required: true, Description: "The script."}},
		Build: func(b *Builder) (Behavior, error) {
			c, err := b.code("code")
			return &scriptNode{c}, err
		},
	})
	_ = builtin(Manifest{
		Tag: "ScriptCondition", Kind: KindCondition, Description: "Succeeds if a script is true, and otherwise fails.",
		Ports: []PortInfo{{Name: "code", Type: TypeScript, Required: true, Description: "The condition."}},
		Build: func(b *Builder) (Behavior, error) {
			c, err := b.code("code")
			return &scriptCondition{c}, err
		},
	})
)

type scriptNode struct{ code }

func (s *scriptNode) Tick(n *Node) Status {
	if _, err := s.current(n).Eval(); err != nil {
		n.Abort(err)
	}
	return Success
}

type scriptCondition struct{ code }

func (s *scriptCondition) Tick(n *Node) Status {
	program := s.current(n)
	holds, known := program.Known()
	if known {
		return SuccessIf(holds)
	}
	holds, err := program.Test()
	if err != nil {
		n.Abort(err)
	}
	return SuccessIf(holds)
}

// code is the script in a port. One that comes from the blackboard is compiled when it changes.
type code struct {
	program *script.Program
	linked  *Port
	text    string
}

func (b *Builder) code(port string) (c code, err error) {
	if p := b.Port(port); p.entry != nil {
		c.linked = p
	} else {
		c.program, err = b.Script(p.Value().Text())
	}
	return c, err
}

func (c *code) current(n *Node) *script.Program {
	if c.linked != nil {
		c.refresh(n)
	}
	return c.program
}

func (c *code) refresh(n *Node) {
	if text := c.linked.Text(); text != c.text || c.program == nil {
		program, err := script.Compile(text, nodeScope{n})
		if err != nil {
			n.Abort(err)
		}
		c.program, c.text = program, text
	}
}
