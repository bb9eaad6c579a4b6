package infer

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// NoteTests takes note of the keys and tables that an expression asks about, with `in`, has or len.
// A tree that asks is taken to be ready for the answer no, wherever it uses that key or table.
func (s *Shared) NoteTests(e *syntax.Expr) {
	if s.tested == nil {
		s.tested = map[string]bool{}
	}
	e.Walk(func(e *syntax.Expr) {
		switch {
		case e.Kind == syntax.Chain && e.Words[0] == "in":
			s.tested[testName(e.Args[1], e.Args[0])] = true
		case e.Kind == syntax.Call && e.Name == "len" && len(e.Args) == 1:
			s.tested["items of "+e.Args[0].Text] = true
		case e.Kind == syntax.Call && e.Name == "has" && len(e.Args) == 1:
			_, selectors := e.Args[0].Selectors()
			for _, selector := range selectors {
				s.tested["path "+selector.Text] = true
			}
			if last := e.Args[0]; last.IsSelection() {
				s.tested[testName(last.Args[0], keyOf(last))] = true
				s.tested["items of "+last.Args[0].Text] = true
			}
		}
	})
}

func testName(table, key *syntax.Expr) string {
	if key.Kind == syntax.String {
		return "key " + key.Name
	}
	return "any key of " + table.Text
}

func keyOf(selector *syntax.Expr) *syntax.Expr {
	if selector.Kind == syntax.Field {
		return &syntax.Expr{Kind: syntax.String, Name: selector.Name}
	}
	return selector.Args[1]
}

func (v *Evaluator) report(likelihood Likelihood, format string, args ...any) {
	if likelihood == OnGivenValues && v.guarded > 0 {
		likelihood = Possibly
	}
	if v.Report != nil {
		v.Report(Fault{Text: fmt.Sprintf(format, args...), Likelihood: likelihood})
	}
}

// A miss is a key that a value lacks.
type miss struct{ whole, key Guess }

func (v *Evaluator) selection(e *syntax.Expr) Set {
	if constant, _ := v.Constants.Lookup(e.Text); constant.Kind() != script.KindNone {
		return Of(Written, constant)
	}
	wholes, keys := v.Expr(e.Args[0]), v.Expr(keyOf(e))
	if len(keys) == 0 {
		keys = aText
	}
	if len(wholes) == 0 || !v.Afford(len(wholes)*len(keys)) {
		return Anything
	}
	var parts Set
	var misses []miss
	for _, whole := range wholes {
		for _, key := range keys {
			found, exists := v.part(whole, key, e.Kind == syntax.Field)
			switch {
			case !exists:
				misses = append(misses, miss{whole, key})
			case len(found) == 0:
				return Anything
			}
			parts = append(parts, found...)
		}
	}
	v.reportMisses(e, misses, len(parts) == 0)
	return slices.Compact(parts)
}

// part returns what a key selects of a value, and whether it can select anything.
func (v *Evaluator) part(whole, key Guess, isField bool) (found Set, exists bool) {
	items := whole.Value.Items()
	isRecord := whole.Value.Kind() == script.KindRecord
	switch {
	case !isRecord && (isField || !isList(whole.Value)):
		return nil, false
	case key.Origin == Sample || key.Value.Kind() >= script.KindList || !isRecord && whole.Origin == Sample:
		if !v.Afford(len(items)) {
			return Anything, true
		}
		return Of(whole.Origin, items...), true
	case isRecord:
		name, shape := key.Value.String(), whole.Value.Shape()
		part := whole.Value.Get(name)
		if part.Kind() == script.KindNone {
			part = shape.Constants.Get(name)
		}
		if part.Kind() == script.KindNone && key.Value.IsNumber() {
			part = whole.Value.Get(script.Float(key.Value.Float()).String())
		}
		isNull := part.Kind() == script.KindNone && (!v.Afford(len(items)) || slices.Contains(shape.Fields, name))
		return Of(whole.Origin, part), part.Kind() != script.KindNone || isNull
	}
	index, err := key.Value.ToInt()
	if err != nil || index.Int() >= int64(len(items)) || index.Int() < -int64(len(items)) {
		return nil, false
	}
	return Of(whole.Origin, items[(int(index.Int())+len(items))%len(items)]), true
}

func (v *Evaluator) reportMisses(e *syntax.Expr, misses []miss, always bool) {
	const shown = 5
	table := e.Args[0]
	said := map[string]bool{}
	for _, m := range misses {
		if m.key.Value.Kind() >= script.KindList {
			continue
		}
		shape, key := m.whole.Value.Shape(), m.key.Value.String()
		isTable := shape != nil && shape.Type == ""
		isIndexed := isList(m.whole.Value) && e.Kind == syntax.Index
		likelihood := Always
		switch {
		case v.Report == nil || len(said) == shown:
			return
		case said[key]:
			continue
		case (isTable || isIndexed) && v.tested["path "+e.Text]:
			continue
		case isTable && (v.tested[testName(table, keyOf(e))] || v.tested["key "+key]):
			continue
		case isIndexed && v.tested["items of "+table.Text]:
			continue
		case always:
		case m.whole.Origin == Sample || !isTable && !isIndexed:
			continue // one entry may serve for values of several types
		case m.key.Origin == Given || m.whole.Origin == Given && !keyOf(e).IsSelection() && keyOf(e).Kind != syntax.Name:
			likelihood = OnGivenValues
		default:
			likelihood = Possibly
		}
		said[key] = true
		v.report(likelihood, "%.80s: %s", e.Text, v.describeMiss(e, m, always))
	}
}

func (v *Evaluator) describeMiss(e *syntax.Expr, m miss, always bool) string {
	shape, key := m.whole.Value.Shape(), m.key.Value.String()
	switch {
	case shape == nil && e.Kind == syntax.Field:
		return fmt.Sprintf("%.80s is %s, which has no fields", e.Args[0].Text, Describe(m.whole))
	case shape == nil && isList(m.whole.Value):
		return fmt.Sprintf("a list of %d has no item %.60s", len(m.whole.Value.Items()), key)
	case shape == nil:
		return fmt.Sprintf("%.80s is %s, which has no items", e.Args[0].Text, Describe(m.whole))
	}
	hint := ""
	if v.Afford(len(shape.Fields)) {
		hint = source.SuggestAndList(key, shape.Fields)
	}
	switch {
	case shape.Type != "":
		return fmt.Sprintf("%s has no field %.60q%s", shape.Type, key, hint)
	case e.Kind == syntax.Field && !always && v.AffordVisit(m.whole.Value):
		return fmt.Sprintf("in %.80s there is no key %.60q%s", m.whole.Value, key, hint)
	}
	return fmt.Sprintf("there is no key %.60q%s", key, hint)
}
