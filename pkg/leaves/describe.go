package leaves

import (
	"slices"

	"github.com/btexec/btexec/internal/lang/infer"
	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// gatherConstants takes in the constants of every type that the leaf sends, receives or has a port of.
func (d *declaration) gatherConstants() {
	seen := map[*rosmsg.Type]bool{nil: true}
	var add func(t *rosmsg.Type)
	add = func(t *rosmsg.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		if len(t.Constants) > 0 {
			d.constants.Add(t.Shape)
		}
		for _, f := range t.Fields {
			add(f.Type)
		}
	}
	add(d.sent)
	for _, m := range d.messages {
		add(m.typ)
	}
	for _, p := range d.ports {
		add(p.message)
		if p.item != nil {
			add(p.item.message)
		}
	}
}

// describePorts tells the engine what each port takes and gives, so that a tree can be checked
// against it. On the way it finds the misspelt fields that typecheck cannot, such as those of items.
func (u *use) describePorts(errs *source.Errors) {
	gives := u.inferAll(errs)
	written := make([][]infer.Set, len(u.ports))
	for _, o := range slices.Concat(u.outputs, u.onStart, u.onSuccess, u.onFailure, u.onHalt) {
		if u.bound[o.value.index].Program != nil {
			written[o.port] = append(written[o.port], gives[o.value.index])
		}
	}
	for _, e := range u.expressions {
		if only := e.statements[0]; e.field != nil && len(e.statements) == 1 && only.Kind == syntax.Name && u.port(only.Name) >= 0 {
			p := u.ports[u.port(only.Name)]
			p.fields = append(p.fields, e.field)
		}
	}
	for i, p := range u.ports {
		p.Samples = infer.Union(written[i]...).Values()
		p.NotBlank = p.message != nil || p.TypeName == durationType || p.item != nil && !p.Required
		if p.Direction != bt.Out {
			p.Check = p.check
		}
	}
	for _, e := range u.nameParts {
		for _, in := range u.bound[e.index].inputs {
			in.NotBlank = in.NotBlank || in.Default != ""
		}
	}
}

// inferAll returns what each expression can give.
func (u *use) inferAll(errs *source.Errors) []infer.Set {
	samples, shared, before := infer.Samples{}, new(infer.Shared), len(*errs)
	gives := make([]infer.Set, len(u.expressions))
	for _, e := range u.expressions {
		for _, statement := range e.statements {
			shared.NoteTests(statement)
		}
	}
	for i, e := range u.expressions {
		if u.bound[i].Program == nil {
			continue
		}
		evaluator := infer.Evaluator{
			Shared: shared, Constants: &u.constants, Function: u.resultOf,
			Name: func(name string) infer.Set { return infer.Of(infer.Sample, u.sampleOf(name, e, samples)) },
			Report: func(fault infer.Fault) {
				known := slices.ContainsFunc((*errs)[:before], func(err *source.Error) bool { return err.Pos == e.pos })
				if fault.Likelihood == infer.Always && !e.lax && !known {
					errs.Addf(e.pos, "%s", fault.Text)
				}
			},
		}
		for _, statement := range e.statements {
			gives[i] = evaluator.Expr(statement)
		}
	}
	return gives
}

// sampleOf returns a value of the type that a name has in an expression, or none if that is unknown.
func (d *declaration) sampleOf(name string, e *expression, samples infer.Samples) script.Value {
	if slices.Contains(e.sees, name) {
		for _, m := range d.messages {
			if m.name == name {
				return samples.Message(m.typ)
			}
		}
		return sampleText // outcome or reason
	}
	if i := d.port(name); i >= 0 {
		return d.ports[i].fullSample(samples)
	}
	constant, _ := d.constants.Lookup(name)
	return constant
}

func (p *portDecl) fullSample(samples infer.Samples) script.Value {
	switch {
	case p.item != nil:
		return script.List(p.item.fullSample(samples))
	case p.message != nil:
		return samples.Message(p.message)
	case p.Type == bt.TypeAny && p.TypeName != durationType:
		return script.Value{}
	}
	return p.sample()
}

// resultOf returns what one of the functions of declarations gives.
func (d *declaration) resultOf(function string) (result infer.Set, defined bool) {
	if d.catalog.Functions[function] != nil {
		return infer.Anything, true
	}
	if function != "quaternion" {
		return nil, false // the others give numbers, as most built-in ones do
	}
	value, _ := quaternion([]script.Value{script.Float(0)})
	return infer.Of(infer.Sample, value), true
}
