package btxml

import (
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// The engine knows version 3's tags and port names. What is left is how that version links ports.

const oldAutoremapAttr = "__autoremap"

// translateVersion3 rewrites the ports of a node in a file that does not declare version 4.
func translateVersion3(f *file, s *bt.Spec) {
	if f.version == "4" {
		return
	}
	for i := range s.Attrs {
		a := &s.Attrs[i]
		if strings.HasPrefix(a.Value, "${") && strings.HasSuffix(a.Value, "}") {
			a.Value = a.Value[1:]
		}
		if key, linked := a.Link(); linked && a.Name == "output_key" && s.Manifest.Tag == "SetBlackboard" {
			a.Value = key // it was an output port, and not yet the name of an entry that holds the key
		}
	}
}

// translateRemapping rewrites the older ways of giving a subtree its entries.
func (l *loader) translateRemapping(f *file, e element, s *bt.Spec) {
	translateVersion3(f, s)
	if e.name() == "SubTreePlus" || f.version != "4" {
		if i := slices.IndexFunc(s.Attrs, named(oldAutoremapAttr)); i >= 0 {
			s.Attrs[i].Name = autoremapAttr
		}
	}
	// Version 4 loads a file that declares no version too. Braces or _autoremap give such a file away.
	if e.name() != "SubTreePlus" && (f.version == "3" || f.version == "" && !slices.ContainsFunc(s.Attrs, isVersion4Remap)) {
		for i := range s.Attrs {
			if a := &s.Attrs[i]; a.Name[0] != '_' && isName(a.Value) {
				l.noteOnce(f, f.at(a.Line), "version-3", `%s="%s" links to the entry {%[2]s}, as in version 3, because the file does not declare BTCPP_format="4"`, a.Name, a.Value)
				a.Value = "{" + a.Value + "}"
			}
		}
	}
	for child := range e.children() {
		if inner, outer := child.attr("internal"), child.attr("external"); child.name() == "remap" && inner != "" && outer != "" {
			s.With(inner, "{"+outer+"}")
		} else {
			l.findings.errorf(f.pos(child), "SubTree takes no children, but has <%s>", child.name())
		}
	}
}

func isVersion4Remap(a bt.Attr) bool {
	_, linked := a.Link()
	return linked || a.Name == autoremapAttr
}
