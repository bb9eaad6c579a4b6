package leaves

import (
	"errors"

	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// sampleText also reads as a number, as text in a real run may.
var sampleText = script.String("1")

// typecheck runs each expression on values of the right types, so that comparing a pose with a
// number, or putting a number where a pose belongs, is found at load.
func (u *use) typecheck(errs *source.Errors) {
	u.outcome.Set(sampleText)
	u.reason.Set(sampleText)
	for i := range u.inputs {
		u.inputs[i].value.Set(u.inputs[i].sample())
	}
	for _, m := range u.received {
		m.clear()
		for _, f := range m.fields {
			if f.Get().Kind() == script.KindString {
				f.Set(sampleText)
			}
		}
	}
	for _, e := range u.expressions {
		p := u.bound[e.index]
		if p.Program == nil || p.opaque || e.looksUp() {
			continue
		}
		v, err := p.Eval()
		switch {
		case errors.Is(err, script.ErrNoValue): // an item of an empty list
			continue
		case errors.Is(err, script.ErrNaN): // zeros are no real measurement
			continue
		case err != nil:
		case e.test && !v.IsNumber():
			err = errors.New("the condition's value is a " + v.Kind().String() + ", not true or false")
		case e.field != nil && (!v.IsNumber() || !takesNumber(e.field)):
			_, err = e.field.Convert(v)
		}
		if err != nil {
			errs.Addf(e.pos, "%s: %v", e.script, err)
		}
	}
}

// looksUp reports whether an expression computes a key or an index, which a sample need not be.
func (e *expression) looksUp() (found bool) {
	for _, statement := range e.statements {
		statement.Walk(func(part *syntax.Expr) { found = found || part.Kind == syntax.Index && part.Args[1].Kind != syntax.Int })
	}
	return found
}

// takesNumber reports whether some number fits a field. Whether a given one does is known later.
func takesNumber(f *rosmsg.Field) bool {
	_, err := f.Convert(script.Int(1))
	return err == nil
}

func (p *portDecl) sample() script.Value {
	switch {
	case p.message != nil:
		v, _ := p.message.AsField().Convert(script.Value{}) // none converts to the defaults
		return v
	case p.Type == bt.TypeString:
		return sampleText
	}
	return script.Int(1)
}
