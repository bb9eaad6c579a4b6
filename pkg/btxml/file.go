package btxml

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/source"
)

// A loader makes a Definition. It goes on after a fault, so that one pass finds them all.
type loader struct {
	*Definition
	Options
	suggester

	files     map[string]progress // by real path
	realPaths map[string]string
	types     map[typeKey]*bt.Manifest
	sizes     map[*bt.Manifest]size
	nodeNames []string // made when first needed, as is treeNames
	treeNames []string
	specs     []bt.Spec // allocated together, and handed out one by one
	links     []*bt.Spec

	modelledPorts int
}

type progress uint8

const (
	unseen progress = iota
	begun
	done
)

// A file is what the nodes in one file have in common.
type file struct {
	path    string
	version string // "3", "4", or "" if it declares none
	noted   map[string]bool
}

func (f *file) at(line int) source.Pos { return source.Pos{File: f.path, Line: line} }

func (f *file) pos(e element) source.Pos { return f.at(int(e[0].line)) }

func load(path, text string, opts Options) *Definition {
	if opts.Nodes == nil {
		opts.Nodes = bt.NewRegistry()
	}
	l := loader{
		Definition: &Definition{top: source.Pos{File: path}, byID: map[string]*tree{}, models: map[string]*bt.Manifest{}},
		Options:    opts, files: map[string]progress{}, realPaths: map[string]string{},
		types: map[typeKey]*bt.Manifest{}, sizes: map[*bt.Manifest]size{},
	}
	for _, path := range opts.Models {
		l.readModelFile(path)
	}
	if top := l.readFile(path, text); top != nil {
		l.top.Line, l.main = int(top[0].line), top.attr("main_tree_to_execute")
	}
	for _, t := range l.trees {
		l.convertTree(t)
	}
	l.expand()
	return l.Definition
}

// readFile takes in the trees, models and includes of a file, and returns its top element, or nil.
func (l *loader) readFile(path, text string) element {
	top, err := parseXML(path, text)
	if err != nil {
		l.unreadable(source.Pos{File: path}, err)
		return nil
	}
	key := l.realPath(path)
	l.files[key] = begun
	f := &file{path: path, noted: map[string]bool{}}
	f.version, _, _ = strings.Cut(strings.TrimSpace(top.attr("BTCPP_format")), ".")
	switch top.name() {
	case "root":
		l.readRoot(f, top)
	case "BehaviorTree", "TreeNodesModel":
		l.readSection(f, top)
	default:
		l.addTree(&tree{id: "MainTree", pos: f.pos(top), file: f, body: top})
	}
	l.files[key] = done
	return top
}

func (l *loader) unreadable(pos source.Pos, err error) {
	l.findings.addError(pos, err)
	l.Incomplete = true
}

func (l *loader) readRoot(f *file, root element) {
	if f.version != "" && f.version != "3" && f.version != "4" {
		l.findings.errorf(f.pos(root), `BTCPP_format is %q; it must be "4" or "3"`, root.attr("BTCPP_format"))
	}
	known := []string{"BTCPP_format", "main_tree_to_execute"}
	for _, a := range root[0].attrs {
		if hint := source.Suggest(a.Name, known); hint != "" && a.Name != known[0] && a.Name != known[1] {
			l.findings.add(f.at(a.Line), Warning, "ignored", "<root> has no attribute %s%s", a.Name, hint)
		}
	}
	l.warnOfText(f, root)
	for section := range root.children() {
		l.readSection(f, section)
	}
}

func (l *loader) readSection(f *file, e element) {
	switch e.name() {
	case "BehaviorTree":
		l.readTree(f, e)
	case "TreeNodesModel":
		l.readModels(f, e)
	case "include":
		l.include(f, e)
	default:
		hint := l.suggest(e.name(), []string{"BehaviorTree", "TreeNodesModel", "include"})
		l.findings.add(f.pos(e), Warning, "ignored", "<%s> is ignored, because it is not inside a <BehaviorTree>%s", e.name(), hint)
	}
}

func (l *loader) readTree(f *file, e element) {
	t := &tree{id: cmp.Or(e.attr("ID"), fmt.Sprint("BehaviorTree_", len(l.trees))), pos: f.pos(e), file: f}
	l.warnOfText(f, e)
	if e[0].children != 1 {
		l.findings.errorf(t.pos, "tree %q takes exactly 1 child, but has %d", t.id, e[0].children)
	}
	switch e[0].children {
	case 0:
		t.body = element{{name: "AlwaysFailure", line: e[0].line, size: 1}}
	case 1:
		t.body = e[1:]
	default: // so that all the children are checked
		e[0].name, e[0].attrs = "Sequence", nil
		t.body = e
	}
	l.addTree(t)
}

func (l *loader) addTree(t *tree) {
	if first := l.byID[t.id]; first != nil {
		l.findings.errorf(t.pos, "the tree ID %q is already used at %v", t.id, first.pos)
	} else {
		l.byID[t.id] = t
	}
	l.trees = append(l.trees, t)
}

func (l *loader) warnOfText(f *file, e element) {
	if line := int(e[0].textLine); line != 0 {
		l.findings.add(f.at(line), Warning, "ignored", "text inside <%s> is ignored; is a < missing, or should it be a comment?", e.name())
	}
}

func (l *loader) include(f *file, e element) {
	path, err := includePath(f.path, e.attr("path"), e.attr("ros_pkg"))
	if err != nil {
		l.unreadable(f.pos(e), err)
		return
	}
	key := l.realPath(path)
	switch l.files[key] {
	case begun:
		l.findings.errorf(f.pos(e), "include cycle: %s includes itself through this line", path)
	case unseen:
		l.files[key] = done // even if it cannot be read
		if text, err := source.ReadFile(path); err != nil {
			l.unreadable(f.pos(e), f.pos(e).Errorf("cannot include %v", err))
		} else {
			l.readFile(path, string(text))
		}
	}
}

func includePath(from, path, rosPackage string) (string, error) {
	switch path = strings.ReplaceAll(path, `\`, "/"); { // as an editor on Windows writes it
	case path == "":
		return "", errors.New("<include> needs the attribute path")
	case rosPackage != "" && !filepath.IsAbs(path):
		return source.Locate("package://" + rosPackage + "/" + path)
	}
	return source.Locate(source.Beside(from, path))
}

// realPath gives one name to all the ways of reaching a file.
func (l *loader) realPath(given string) string {
	if path, ok := l.realPaths[given]; ok {
		return path
	}
	path, _ := source.Locate(given) // it has been read, or located, before
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	l.realPaths[given] = path
	return path
}
