package btxml

import (
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// A call is a use of one tree in another.
type call struct {
	spec   *bt.Spec
	callee *tree
}

// convertCall makes s a SubTree node. All the uses of a tree share its Specs.
func (l *loader) convertCall(caller *tree, e element, s *bt.Spec, callee *tree) {
	s.Manifest, s.Children = l.Nodes.Lookup("SubTree"), []*bt.Spec{&callee.root}
	caller.calls, callee.called = append(caller.calls, call{s, callee}), true
	l.translateRemapping(caller.file, e, s)
	l.checkReserved(caller.file, s)
	for _, a := range s.Attrs {
		if slices.Contains(subTreeAttrs, "_"+a.Name) {
			l.findings.add(caller.file.at(a.Line), Warning, "ignored", "%s only sets an entry of that name; did you mean %q?", a.Name, "_"+a.Name)
		}
	}
	if model := l.models[callee.id]; model != nil && model.Kind == bt.KindSubTree {
		fillBlanks(s, model)
		if !SharesEntries(s) {
			l.applyModel(s, model)
		}
	}
	s.Attrs = slices.Insert(slices.DeleteFunc(s.Attrs, named("ID")), 0, bt.Attr{Name: "ID", Value: callee.id})
}

func named(name string) func(bt.Attr) bool { return func(a bt.Attr) bool { return a.Name == name } }

// SharesEntries reports whether a subtree sees entries that its node does not list.
func SharesEntries(s *bt.Spec) bool {
	return slices.ContainsFunc(s.Attrs, func(a bt.Attr) bool {
		if a.Name != autoremapAttr && a.Name != sharedAttr {
			return false
		}
		on, err := bt.TypeBool.Parse(a.Value)
		return err != nil || on.Int() != 0 // the engine reports the error
	})
}

// fillBlanks gives the model's default to each port that an editor has left blank.
func fillBlanks(s *bt.Spec, model *bt.Manifest) {
	for i, a := range s.Attrs {
		if strings.TrimSpace(a.Value) != "" {
			continue
		}
		if port := model.Port(a.Name); port != nil && port.Default != "" {
			s.Attrs[i] = bt.Attr{Name: a.Name, Value: port.Default}
		}
	}
}

// applyModel gives a SubTree node the defaults of the ports that it leaves out.
func (l *loader) applyModel(s *bt.Spec, model *bt.Manifest) {
	if l.modelledPorts > maxModelledPorts {
		return
	}
	if l.modelledPorts += len(model.Ports); l.modelledPorts > maxModelledPorts {
		l.findings.errorf(s.Pos, "the SubTree nodes up to here have more ports than the limit of %d", maxModelledPorts)
	}
	given := s.Attrs
	for _, port := range model.Ports {
		switch {
		case slices.ContainsFunc(given, named(port.Name)):
		case port.Default == "":
			l.findings.errorf(s.Pos, "subtree %q needs the port %q, which has no default in its TreeNodesModel", model.Tag, port.Name)
		default:
			s.With(port.Name, port.Default)
		}
	}
}
