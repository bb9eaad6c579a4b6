package btxml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/source"
)

func (l *loader) convertTree(t *tree) {
	l.specs, l.links = make([]bt.Spec, len(t.body)-1), make([]*bt.Spec, len(t.body)-1)
	l.convert(t, t.body, &t.root)
	t.body = nil
}

// convert makes s the node that e describes. It uses up e's attributes.
func (l *loader) convert(t *tree, e element, s *bt.Spec) {
	f, id := t.file, e.name()
	s.Pos, s.Name = f.pos(e), e.attr("name")
	kind, explicit := kinds[id]
	if explicit {
		id = e.attr("ID")
	} else if e[0].children > 0 {
		kind = bt.KindControl
	}
	s.Attrs = slices.DeleteFunc(e[0].attrs, func(a bt.Attr) bool { return a.Name == "name" || explicit && a.Name == "ID" })
	l.warnOfText(f, e)

	if kind != bt.KindSubTree {
		s.Manifest = l.registered(f, id, s.Pos)
	}
	if m := s.Manifest; m != nil && m.Builtin() && !m.Standard() && l.meansItsOwn(m, s.Attrs, e) {
		s.Manifest = nil
	}
	switch {
	case s.Manifest != nil:
	case l.byID[id] != nil && (kind == bt.KindSubTree || kind == bt.KindAction):
		l.convertCall(t, e, s, l.byID[id])
		t.size.add(l.sizeOf(s))
		return
	case id == "":
		l.findings.errorf(s.Pos, "<%s> needs the attribute ID", e.name())
		s.Manifest = unknownType(e.name(), kind)
	default:
		s.Manifest = l.unregistered(typeKey{id, kind}, s.Pos)
	}
	translateVersion3(f, s)
	l.checkReserved(f, s)
	t.size.add(l.sizeOf(s))

	count := int(e[0].children)
	s.Children, l.links = l.links[:0:count], l.links[count:]
	for child := range e.children() {
		spec := &l.specs[0]
		s.Children, l.specs = append(s.Children, spec), l.specs[1:]
		l.convert(t, child, spec)
	}
}

// meansItsOwn reports whether an element with the tag of one of btexec's additions, such as ForEach,
// means something else of that name: a tree in the file, or a node that has other ports.
func (l *loader) meansItsOwn(m *bt.Manifest, attrs []bt.Attr, e element) bool {
	if l.byID[m.Tag] != nil && e[0].children == 0 {
		return true
	}
	described := l.models[m.Tag]
	if described != nil {
		return described.Kind != m.Kind || slices.ContainsFunc(described.Ports, func(p bt.PortInfo) bool { return m.Port(p.Name) == nil })
	}
	return l.AllowUnknown && slices.ContainsFunc(attrs, func(a bt.Attr) bool { return a.Name[0] != '_' && m.Port(a.Name) == nil })
}

// registered returns the type that the registry has for a tag, or nil.
func (l *loader) registered(f *file, tag string, pos source.Pos) *bt.Manifest {
	m, meaning := l.Nodes.Lookup(tag), `forgets its place on failure and halt, like Sequence, because the file does not declare BTCPP_format="4"`
	if tag != "SequenceWithMemory" {
		return m
	}
	if f.version == "4" {
		m, meaning = l.Nodes.LookupFormat4(tag), `keeps its place after a failure or halt, as in BehaviorTree.CPP, because the file declares BTCPP_format="4"`
	}
	l.noteOnce(f, pos, "sequence-with-memory", "SequenceWithMemory %s", meaning)
	return m
}

func (l *loader) noteOnce(f *file, pos source.Pos, code, format string, args ...any) {
	if !f.noted[code] {
		f.noted[code] = true
		l.findings.add(pos, Note, code, format, args...)
	}
}

// A typeKey names a type that the registry lacks, with the kind that its use implies.
type typeKey struct {
	tag  string
	kind bt.Kind
}

// unregistered returns a stand-in for a type, and says what is wrong with using it.
func (l *loader) unregistered(key typeKey, pos source.Pos) *bt.Manifest {
	m, model := l.types[key], l.models[key.tag]
	first, described := m == nil, model != nil && model.Kind != bt.KindSubTree && key.kind != bt.KindSubTree
	if described {
		m = model
	} else if first {
		m = unknownType(key.tag, key.kind)
	}
	l.types[key] = m

	switch {
	case described && !l.AllowDescribed && !l.AllowUnknown:
		l.findings.errorf(pos, "%s is only described in a TreeNodesModel%s", key.tag, l.remedy(m))
	case described:
		if first && !l.AllowUnknown && len(l.Models) == 0 {
			l.findings.add(pos, Note, "described", "%s is only described in a TreeNodesModel%s", key.tag, l.remedy(m))
		}
	case l.AllowUnknown:
		if first && key.kind != bt.KindSubTree {
			l.warnOfMisspelling(key.tag, pos)
		}
	case l.Incomplete: // it may be in the file that could not be read
	case key.kind == bt.KindSubTree:
		if l.treeNames == nil {
			l.treeNames = l.Trees()
		}
		l.findings.errorf(pos, "there is no tree with the ID %q%s", key.tag, l.suggest(key.tag, l.treeNames))
	default:
		l.findings.errorf(pos, "unknown node %.100q%s", key.tag, cmp.Or(l.suggest(key.tag, l.knownNames()), l.remedy(m)))
	}
	return m
}

func (l *loader) remedy(m *bt.Manifest) string {
	if !m.Kind.IsLeaf() {
		return "; to run it, register it from Go"
	}
	return "; to run it, " + cmp.Or(l.Remedy, "declare it in a leaves file")
}

func unknownType(tag string, kind bt.Kind) *bt.Manifest {
	if kind == bt.KindSubTree {
		kind = bt.KindAction
	}
	return &bt.Manifest{Tag: tag, Kind: kind, AnyPorts: true, Traits: standInTraits, Build: standIn}
}

func (l *loader) knownNames() []string {
	if l.nodeNames == nil {
		l.nodeNames = slices.Concat(l.Nodes.Tags(), l.Trees(), slices.Collect(maps.Keys(l.models)), slices.Collect(maps.Keys(kinds)))
	}
	return l.nodeNames
}

// standardTags leaves out the additions, whose short names are near many an honest one.
var standardTags = func() (tags []string) {
	for _, m := range bt.NewRegistry().Manifests() {
		if m.Standard() {
			tags = append(tags, m.Tag)
		}
	}
	return tags
}()

func (l *loader) warnOfMisspelling(tag string, pos source.Pos) {
	if hint := l.suggest(tag, standardTags); hint != "" && misspells(tag, standardTags) {
		l.findings.add(pos, Warning, "unknown-node", "unknown node %q%s", tag, hint)
	}
}

// misspells reports whether name is so near a known one that it can hardly be meant as another.
func misspells(name string, known []string) bool {
	return slices.ContainsFunc(known, func(k string) bool {
		return len(name) <= len(k)+2 && levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k)) <= 2
	})
}

const (
	allowAttr     = "_allow"
	autoremapAttr = "_autoremap"
	sharedAttr    = "__shared_blackboard"
)

var (
	nodeAttrs    = slices.Concat(bt.ScriptAttrs[:], []string{allowAttr})
	subTreeAttrs = slices.Concat(nodeAttrs, []string{autoremapAttr})

	// editorAttrs are written by Groot2 and MoveIt Pro, and mean nothing to a run.
	editorAttrs = []string{"_description", "_collapsed", "_uid", "_fullpath", "_favorite", "_hardcoded", "_subtreeOnly"}
)

// checkReserved looks at the attributes that begin with _. BehaviorTree.CPP ignores unknown ones,
// but a misspelt _skipIf would silently drop a guard.
func (l *loader) checkReserved(f *file, s *bt.Spec) {
	known := nodeAttrs
	if s.Manifest.Kind == bt.KindSubTree || s.Manifest.AnyPorts { // which may be an unknown subtree
		known = subTreeAttrs
	}
	s.Attrs = slices.DeleteFunc(s.Attrs, func(a bt.Attr) bool {
		switch {
		case a.Name[0] != '_' || slices.Contains(known, a.Name) || slices.Contains(editorAttrs, a.Name):
			return false
		case (a.Name == sharedAttr || a.Name == oldAutoremapAttr) && f.version != "4":
			return false
		case misspells(a.Name, known):
			l.findings.errorf(f.at(a.Line), "unknown attribute %q%s", a.Name, source.Suggest(a.Name, known))
		default:
			l.findings.add(f.at(a.Line), Warning, "ignored", "the unknown attribute %q is ignored%s", a.Name, l.suggest(a.Name, known))
		}
		return true
	})
}
