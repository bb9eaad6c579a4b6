package bt

import (
	"fmt"
	"math"

	"github.com/btexec/btexec/pkg/script"
)

func init() {
	for cases := 2; cases <= 6; cases++ {
		ports := []PortInfo{{Name: "variable", Type: TypeString, Description: "The value to look for among the cases."}}
		for i := 1; i <= cases; i++ {
			ports = append(ports, PortInfo{
				Name: fmt.Sprint("case_", i), Type: TypeString, Description: fmt.Sprintf("The value that chooses child %d.", i),
			})
		}
		builtin(Manifest{
			Tag: fmt.Sprint("Switch", cases), Kind: KindControl, MinChildren: cases + 1, MaxChildren: cases + 1,
			Description: "Ticks the child of the first case that equals the variable, or else the last child.",
			Ports:       ports, Build: buildSwitch,
		})
	}
}

func buildSwitch(b *Builder) (Behavior, error) {
	s := &switchNode{}
	for _, p := range b.Ports() {
		s.operands = append(s.operands, switchOperand{source: p.Var(), number: math.NaN()})
	}
	b.Keep(&s.chosen)
	return s, nil
}

type switchNode struct {
	operands []switchOperand // the variable, then the cases
	chosen   int             // the child that is running, else 0
}

func (s *switchNode) Tick(n *Node) Status {
	variable, cases := s.operands[0].read(), s.operands[1:]
	choice := 0
	for choice < len(cases) && !variable.matches(cases[choice].read()) {
		choice++
	}
	if choice != s.chosen && n.children[s.chosen].status == Running {
		n.children[s.chosen].Reset()
	}
	status := n.children[choice].Tick()
	if s.chosen = choice; status != Running {
		s.chosen = 0
	}
	if status.Completed() {
		n.ResetChildren()
	}
	return status
}

func (s *switchNode) Halt(*Node) { s.chosen = 0 }

// A switchOperand remembers what number its value spells, so that text is not parsed on every tick.
type switchOperand struct {
	source *script.Var
	value  script.Value
	number float64 // NaN if it spells none
}

func (o *switchOperand) read() *switchOperand {
	if o.source.Get() != o.value {
		o.update()
	}
	return o
}

func (o *switchOperand) update() {
	o.value, o.number = o.source.Get(), math.NaN()
	if o.value.Kind() == script.KindInt {
		o.number = o.value.Float()
	} else if o.value.Kind() == script.KindFloat {
		// BehaviorTree.CPP compares a number by its text, which has six decimals.
		whole, fraction := math.Modf(o.value.Float())
		o.number = whole + math.Round(fraction*1e6)/1e6
	} else if number, ok := script.ParseNumber(o.value.Text()); ok {
		o.number = number.Float()
	}
}

func (o *switchOperand) matches(other *switchOperand) bool {
	if !math.IsNaN(o.number) {
		return script.Close(o.number, other.number)
	}
	return o.value.Kind() == script.KindString && other.value.Kind() == script.KindString && o.value.Text() == other.value.Text()
}
