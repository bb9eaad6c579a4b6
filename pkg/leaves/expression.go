package leaves

import (
	"errors"

	"github.com/btexec/btexec/pkg/bt"
)

// A formula is a leaf that is just its expressions.
type formula struct {
	*use
	fallback Answer
	answer   Answer
}

func newFormula(u *use) (_ *formula, err error) {
	f := &formula{use: u}
	f.fallback, err = whenUnknown(u.node)
	return f, err
}

func (f *formula) Tick(*bt.Node) bt.Status {
	f.refresh()
	holds, err := f.test(f.succeedIf)
	if err == nil {
		err = f.write(f.outputs)
	}
	f.answer = answerOf(holds)
	if _, unknown := errors.AsType[*UnknownError](err); unknown && f.fallback != Unknown {
		f.answer, err = f.fallback, nil
	}
	f.must(err)
	return f.conclude(f.answer == True)
}

// prepare tries the expressions that call a function, which may be waiting for data of its own.
func (f *formula) prepare() (need, error) {
	if len(f.functions) == 0 || f.fallback != Unknown {
		return ready, nil
	}
	f.refresh()
	for _, p := range f.bound {
		if p.Program == nil {
			continue
		}
		_, err := p.Eval()
		if unknown, ok := errors.AsType[*UnknownError](err); ok {
			return needsData, unknown
		}
	}
	return ready, nil
}

func (f *formula) explain() string { return "turned " + f.answer.String() + f.evidence() }
