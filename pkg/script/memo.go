package script

import "slices"

// A memo lets a condition keep its answer for as long as its Vars keep their values. A tree tests
// its guards on every tick, and most of them read entries that seldom change.
type memo struct {
	inputs []input
	known  bool // answer is that for the inputs as they were seen
	answer bool
	unfit  bool // the program assigns, or calls a function of its scope's, which may read anything
}

// An input is a Var that a program reads. Values are immutable, so comparing two as words is enough.
type input struct {
	now  *Value
	seen Value
}

// watch adds a Var to the inputs. One that is mentioned again much later is compared twice.
func (m *memo) watch(v *Var) {
	recent := m.inputs[max(0, len(m.inputs)-mostToSearch):]
	if !slices.ContainsFunc(recent, func(in input) bool { return in.now == &v.value }) {
		m.inputs = append(m.inputs, input{now: &v.value})
	}
}

// Known returns what the last Test did, if the program would certainly give that again. Test asks it
// too, but a caller that asks first has it inlined.
func (p *Program) Known() (answer, known bool) {
	inputs := p.memo.inputs
	for i := range inputs {
		if *inputs[i].now != inputs[i].seen {
			return false, false
		}
	}
	return p.memo.answer, p.memo.known
}

// keep takes the outcome of a run, and passes it on.
func (m *memo) keep(answer bool, err error) (bool, error) {
	m.answer, m.known = answer, err == nil && !m.unfit
	for i := range m.inputs {
		m.inputs[i].seen = *m.inputs[i].now
	}
	return answer, err
}
