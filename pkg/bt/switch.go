package bt

import (
	"fmt"
	"math"
	"slices"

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
		s.operands = append(s.operands, switchOperand{port: p, number: math.NaN()})
	}
	if !slices.ContainsFunc(b.Ports()[1:], func(p *Port) bool { return p.entry != nil }) {
		s.chosenBy = make([]script.Value, b.NumChildren())
	}
	b.Keep(&s.chosen)
	return s, nil
}

type switchNode struct {
	operands []switchOperand // the variable, then the cases
	chosen   int             // the child that is running, else 0

	// chosenBy holds, for each child, the last value that chose it, which would choose it again.
	// It is nil unless the cases are literals.
	chosenBy []script.Value
}

func (s *switchNode) Tick(n *Node) Status {
	value := s.operands[0].port.v.Get() // none if the port is indirect
	choice := slices.Index(s.chosenBy, value)
	if choice < 0 || value.Kind() == script.KindNone {
		choice = s.choose()
		if s.chosenBy != nil {
			s.chosenBy[choice] = value
		}
	}
	if choice != s.chosen && n.children[s.chosen].status == Running {
		n.children[s.chosen].Reset()
	}
	child := &n.children[choice]
	status := n.tree.settle(child, child.run())
	s.chosen = choice
	if status != Running {
		s.chosen = 0
	}
	if status.Completed() {
		n.ResetChildren()
	}
	return status
}

func (s *switchNode) choose() int {
	variable, cases := s.operands[0].read(), s.operands[1:]
	choice := 0
	for choice < len(cases) && !variable.matches(cases[choice].read()) {
		choice++
	}
	return choice
}

func (s *switchNode) Halt(*Node) { s.chosen = 0 }

// A switchOperand remembers what its value stands for, so that text is not parsed on every tick.
type switchOperand struct {
	port   *Port
	value  script.Value
	number float64 // NaN if it spells none

	constant script.Value // that it names, or none; valid only while it spells no number
	unclear  error        // set if several constants have that name
}

func (o *switchOperand) read() *switchOperand {
	if o.port.v.Get() != o.value || o.port.indirect {
		o.update()
	}
	return o
}

func (o *switchOperand) update() {
	value := o.port.mustRead()
	if value == o.value {
		return
	}
	o.value, o.number = value, math.NaN()
	if value.Kind() == script.KindInt {
		o.number = value.Float()
	} else if value.Kind() == script.KindFloat {
		// BehaviorTree.CPP compares a number by its text, which has six decimals.
		whole, fraction := math.Modf(value.Float())
		o.number = whole + math.Round(fraction*1e6)/1e6
	} else if number, ok := script.ParseNumber(value.Text()); ok {
		o.number = number.Float()
	} else {
		o.constant, o.unclear = o.port.node.tree.constants.Lookup(value.Text())
	}
}

// largestExact is the integer up to which a float holds every one.
const largestExact = 1 << 53

func (o *switchOperand) matches(other *switchOperand) bool {
	isNumber, otherIsNumber := !math.IsNaN(o.number), !math.IsNaN(other.number)
	switch {
	case isNumber && otherIsNumber:
		return script.Close(o.number, other.number) && (math.Abs(o.number) < largestExact || script.SameNumber(o.value, other.value))
	case isNumber:
		return other.names(o)
	case otherIsNumber:
		return o.names(other)
	case o.value.Kind() != script.KindString || other.value.Kind() != script.KindString:
		return false
	}
	text := o.value.Text()
	return text == other.value.Text() || other.constant.Kind() == script.KindString && other.constant.Text() == text
}

// names reports whether o is a word for a number: a constant, or the true or false that it was read from.
func (o *switchOperand) names(number *switchOperand) bool {
	if o.value.Kind() != script.KindString {
		return false
	}
	if o.unclear != nil {
		o.port.node.Abort(o.unclear)
	}
	if o.constant.IsNumber() {
		return script.SameNumber(o.constant, number.value)
	}
	spelling, isLiteral := number.value.Spelling()
	return isLiteral && spelling == o.value.Text()
}
