package verify

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A Subject is a tree, and all that says what its tags mean.
type Subject struct {
	Tree, MainTree string
	Vocabulary

	// Conditions names leaves that nothing defines, and that are to be taken for conditions. Such a
	// leaf is otherwise an action, unless it is a guard or is written as <Condition ID="...">.
	Conditions []string

	// Blackboard gives root entries their first values. Nothing outside the tree then changes them.
	Blackboard map[string]script.Value
}

// A Vocabulary says what the tags mean in a tree that is looked at but not run.
type Vocabulary struct {
	Leaves, Models []string // files
	AllowUnknown   bool
}

// Load adds the leaves to a catalog. The options are usable even with an error, which holds the
// faults in the leaves files. With no such file the shipped leaves are used, unless the tree needs
// Models or AllowUnknown: then it was written for other leaves, and may reuse the shipped tags.
func (v Vocabulary) Load(catalog *leaves.Catalog) (opts btxml.Options, err error) {
	if len(v.Leaves) > 0 || len(v.Models) == 0 && !v.AllowUnknown {
		err = executor.LoadLeaves(catalog, v.Leaves)
	}
	return btxml.Options{
		Nodes: catalog.Nodes, Models: v.Models, AllowDescribed: true, AllowUnknown: v.AllowUnknown,
		Incomplete: err != nil && slices.ContainsFunc(v.Leaves, unreadable),
	}, err
}

// unreadable reports whether not even the tags in a leaves file can be told.
func unreadable(path string) bool {
	files, err := source.YAMLFiles([]string{path})
	return err != nil || slices.ContainsFunc(files, func(file string) bool {
		top, err := source.ReadYAML(file)
		return err != nil || top.Kind != yaml.MappingNode && !source.IsNull(top)
	})
}

// build returns the tree as it would run.
func (s Subject) build(catalog *leaves.Catalog) (*bt.Tree, error) {
	opts, err := s.Load(catalog)
	if err != nil {
		return nil, err
	}
	def, err := btxml.Load(s.Tree, opts)
	if err != nil {
		return nil, err
	}
	tree, err := def.Build(s.MainTree)
	if err == nil {
		s.fill(tree)
	}
	return tree, err
}

func (s Subject) fill(tree *bt.Tree) {
	for key, value := range s.Blackboard {
		tree.Blackboard().Set(key, value)
	}
}

// withGuards returns s with Conditions as tags, among them those of the guards.
func (s Subject) withGuards(names *names, guards []string) (Subject, error) {
	var tags []string
	for i, text := range slices.Concat(s.Conditions, guards) {
		nodes, err := names.find(strings.TrimPrefix(text, "!"))
		if err != nil && i < len(s.Conditions) {
			return s, err
		}
		for _, n := range nodes {
			if m := n.Manifest(); m.Kind == bt.KindAction && !m.Asynchronous() && !m.Builtin() {
				tags = append(tags, m.Tag)
			}
		}
	}
	s.Conditions = slices.Compact(slices.Sorted(slices.Values(tags)))
	return s, nil
}
