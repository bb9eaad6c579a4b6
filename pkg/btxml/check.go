package btxml

import (
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/source"
)

// Check returns every error, warning and note about a file, in order of place. It builds each tree
// that no other one calls, and so covers them all.
func Check(path string, opts Options) []Finding {
	text, err := source.ReadFile(path)
	if err != nil {
		return Findings(err)
	}
	d := load(path, string(text), opts)
	if d.main != "" || len(d.trees) == 0 && len(d.models) == 0 && !d.findings.failed() {
		_, err := d.Main("")
		d.findings.addError(d.top, err)
	}
	for _, t := range d.outermost() {
		built, err := bt.Build(&t.root)
		if d.findings.addError(t.pos, err); err == nil {
			for key, value := range opts.Blackboard {
				built.Blackboard().Set(key, value)
			}
			(&linter{tree: built, findings: &d.findings, supplied: opts.Supplied, strict: true}).lint(d.models, d.models[t.id])
		}
	}
	if d.findings.failed() {
		d.checkSpecs() // for trees that only a recursive call reaches
	}
	return d.findings.sorted()
}

// outermost returns the main tree and those that no other calls, unless they are too large to build.
func (d *Definition) outermost() (trees []*tree) {
	var total size
	for _, t := range d.trees {
		if t.called && t.id != d.main {
			continue
		}
		total.add(t.size)
		if limit := total.excess(maxCheckedTrees); limit != "" {
			d.findings.errorf(t.pos, "with their subtrees expanded, the trees up to %q together have more than the limit of %s", t.id, limit)
			return nil
		}
		trees = append(trees, t)
	}
	return trees
}

// checkSpecs adds the faults that the engine finds in each node, without building anything.
func (d *Definition) checkSpecs() {
	var visit func(s *bt.Spec)
	visit = func(s *bt.Spec) {
		d.findings.addError(s.Pos, s.Check().Err())
		if s.Manifest.Kind != bt.KindSubTree {
			for _, child := range s.Children {
				visit(child)
			}
		}
	}
	for _, t := range d.trees {
		visit(&t.root)
	}
}
