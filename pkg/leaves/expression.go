package leaves

import (
	"errors"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
)

// A formula is a leaf that is just its expressions.
type formula struct {
	*use
	fallback evidence.Answer
	answer   evidence.Answer
}

func newFormula(u *use) (_ *formula, err error) {
	f := &formula{use: u}
	f.fallback, err = whenUnknown(u.node)
	return f, err
}

// Tick implements bt.Behavior.
func (f *formula) Tick(*bt.Node) bt.Status {
	f.refresh()
	holds, err := f.test(f.succeedIf)
	if err == nil {
		err = f.write(f.outputs)
	}
	f.answer = evidence.AnswerOf(holds)
	if _, unknown := errors.AsType[*UnknownError](err); unknown && f.fallback != evidence.Unknown {
		f.answer, err = f.fallback, nil
	}
	f.must(err)
	return f.conclude(f.answer == evidence.True)
}

// Prepare implements leaf.Preparer. It tries the expressions that call a function, which may be
// waiting for data of its own.
func (f *formula) Prepare() leaf.Need {
	if len(f.functions) == 0 || f.fallback != evidence.Unknown {
		return leaf.Need{}
	}
	f.refresh()
	for _, p := range f.bound {
		if p.Program == nil {
			continue
		}
		_, err := p.Eval()
		if unknown, ok := errors.AsType[*UnknownError](err); ok {
			return leaf.Need{What: unknown.Cause}
		}
	}
	return leaf.Need{}
}

// Explain implements leaf.Explainer.
func (f *formula) Explain() string { return "turned " + f.answer.String() + f.evidence() }
