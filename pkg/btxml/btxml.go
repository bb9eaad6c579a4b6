// Package btxml reads BehaviorTree.CPP's XML, versions 4 and 3. docs/trees.md describes the format.
//
// A file goes through four stages:
//
//	text -> elements         parse.go, element.go
//	elements -> trees        file.go follows includes; model.go reads each TreeNodesModel
//	trees -> bt.Spec         node.go, subtree.go, version3.go; expand.go refuses recursion and, by size.go, blow-up
//	bt.Spec -> bt.Tree       Definition.Build, where the engine checks ports, children and scripts
//
// Check (check.go) does all that for every tree in a file. The warnings about a tree's shape are in
// lint.go and lint_async.go. flow.go follows values through the blackboard, for lint_data.go.
package btxml

import (
	"cmp"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// The limits that this package adds to source.MaxFileSize, bt.MaxNodes and bt.MaxDepth.
const (
	maxAttributes      = 500                // of one element
	maxExpandedText    = source.MaxFileSize // bytes of tags and attributes in a tree with its subtrees expanded
	maxExpandedSymbols = 2_000_000          // in the ports and scripts of such a tree
	maxSubtreePaths    = 64 << 20           // bytes of the names on the way to each of its subtrees, together
	maxModelledPorts   = 500_000            // that TreeNodesModels give to all the SubTree nodes together
	maxCheckedTrees    = 4                  // Check expands at most as much as this many trees at the limits
)

// Options say what the tags in a file mean.
type Options struct {
	// Nodes holds the types of node; nil for the built-in ones.
	Nodes *bt.Registry

	// Models are further files whose TreeNodesModel describes types of node.
	Models []string

	// AllowDescribed and AllowUnknown let in types that Nodes lacks: those that a TreeNodesModel
	// describes, or any at all. A tree that has one can be built and looked at, but ticking the node
	// aborts the tick.
	AllowDescribed, AllowUnknown bool

	// Blackboard gives Check the first values of root entries, as data files and parameters would.
	// Supplied names the root entries that the outside writes later, such as the fields of a served
	// goal, each with a value of its type or with none.
	Blackboard, Supplied map[string]script.Value

	// Incomplete says that a file could not be read, so that a name which is missing may be no fault.
	Incomplete bool

	// Remedy is what an error tells the user to do about a leaf that Nodes lacks; "" for declaring
	// it in a leaves file.
	Remedy string
}

// A Definition is a file's trees, with those of the files that it includes.
type Definition struct {
	top      source.Pos // of the top element
	main     string     // as main_tree_to_execute gives it
	trees    []*tree
	byID     map[string]*tree
	models   map[string]*bt.Manifest
	findings findings
}

// A tree is one BehaviorTree element.
type tree struct {
	id   string
	pos  source.Pos
	file *file
	body element
	root bt.Spec

	calls    []call
	called   bool
	size     size // its own, and after expand that with its subtrees
	expanded progress
	tooLarge bool // it or a tree that it calls is past a limit, which has been reported
}

// Load reads a file. Its error is a source.Errors with every fault found.
func Load(path string, opts Options) (*Definition, error) {
	text, err := source.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, string(text), opts)
}

// Parse is Load for text that is already in memory. Includes are found relative to path.
func Parse(path, text string, opts Options) (*Definition, error) {
	d := load(path, text, opts)
	if !d.findings.failed() {
		return d, nil
	}
	d.checkSpecs()
	return nil, d.findings.sorted().errors()
}

// Trees returns the ID of each tree. That of a file which is a bare node is "MainTree".
func (d *Definition) Trees() []string {
	ids := make([]string, len(d.trees))
	for i, t := range d.trees {
		ids[i] = t.id
	}
	return ids
}

// Main returns the ID of the tree that Build would build, which is id itself unless that is "".
// Then it is the file's main_tree_to_execute, or else the only tree in the file or its includes.
func (d *Definition) Main(id string) (string, error) {
	if id = cmp.Or(id, d.main); id != "" {
		if d.byID[id] == nil {
			return "", d.top.Errorf("there is no tree with the ID %q%s", id, source.SuggestOrList(id, d.Trees()))
		}
		return id, nil
	}
	var own []string
	for _, t := range d.trees {
		if t.pos.File == d.top.File {
			own = append(own, t.id)
		}
	}
	switch {
	case len(own) == 1:
		return own[0], nil
	case len(d.trees) == 1:
		return d.trees[0].id, nil
	case len(d.trees) == 0:
		return "", d.top.Errorf("the file holds no tree")
	}
	return "", d.top.Errorf("the file has several trees and no main_tree_to_execute; choose one of %s with the parameter main_tree or --main-tree",
		strings.Join(d.Trees(), ", "))
}

// ModelledPorts returns the ports that a TreeNodesModel gives a tree, or nil if none describes it.
func (d *Definition) ModelledPorts(id string) []bt.PortInfo {
	if model := d.models[id]; model != nil && model.Kind == bt.KindSubTree {
		return model.Ports
	}
	return nil
}

// Spec returns the root of the tree that Main chooses. The caller must not change it.
func (d *Definition) Spec(id string) (*bt.Spec, error) {
	id, err := d.Main(id)
	if err != nil {
		return nil, err
	}
	return &d.byID[id].root, nil
}

// Build makes a new instance of the tree that Main chooses.
func (d *Definition) Build(id string) (*bt.Tree, error) {
	root, err := d.Spec(id)
	if err != nil {
		return nil, err
	}
	return bt.Build(root)
}

// Advice returns the warnings and notes about the file and about a tree built from it, which has
// not run. Entries that the outside sets must have been set, or be in supplied, which is as in Options.
func (d *Definition) Advice(built *bt.Tree, supplied map[string]script.Value) []Finding {
	all := append(findings(nil), d.findings...)
	(&linter{tree: built, findings: &all, supplied: supplied}).lint(d.models, nil)
	return all.sorted()
}
