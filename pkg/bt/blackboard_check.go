package bt

import "github.com/btexec/btexec/pkg/script"

var (
	_ = builtin(blackboardCheckManifest("BlackboardCheckInt", TypeInt))
	_ = builtin(blackboardCheckManifest("BlackboardCheckDouble", TypeFloat))
	_ = builtin(blackboardCheckManifest("BlackboardCheckBool", TypeBool))
	_ = builtin(blackboardCheckManifest("BlackboardCheckString", TypeString))
)

func blackboardCheckManifest(tag string, operand PortType) Manifest {
	return Manifest{
		Tag: tag, Kind: KindDecorator,
		Description: "Ticks its child while two values are equal, and otherwise halts it. From version 3.",
		Ports: []PortInfo{
			{Name: "value_A", Type: operand, Description: "One value."},
			{Name: "value_B", Type: operand, Description: "The other."},
			{Name: "return_on_mismatch", Type: TypeStatus, Default: "FAILURE", Description: "What to return if they differ or one cannot be read."},
		},
		Build: func(b *Builder) (Behavior, error) {
			return &blackboardCheck{b.Port("value_A"), b.Port("value_B"), b.Port("return_on_mismatch")}, nil
		},
	}
}

type blackboardCheck struct{ a, b, onMismatch *Port }

func (c *blackboardCheck) Tick(n *Node) Status {
	if c.a.IsSet() && c.b.IsSet() {
		a, aErr := c.a.Get()
		b, bErr := c.b.Get()
		if aErr == nil && bErr == nil && (a.Equal(b) || a.Kind() == script.KindFloat && script.Close(a.Float(), b.Float())) {
			return n.tickChild()
		}
	}
	return n.finish(c.onMismatch.Status())
}
