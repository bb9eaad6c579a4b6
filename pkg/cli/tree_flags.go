package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// nodeFlags say what the tags mean, to a command that looks at a tree without running it.
type nodeFlags struct {
	leaves, models []string
	allowUnknown   bool
}

func (f *nodeFlags) addLeaves(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.leaves, "leaves", nil, "a leaves `file`; may be repeated (default: the shipped leaves)")
}

func (f *nodeFlags) addFiles(cmd *cobra.Command) {
	f.addLeaves(cmd)
	cmd.Flags().StringArrayVar(&f.models, "models", nil, "an XML `file` whose TreeNodesModel describes more nodes; may be repeated")
}

func (f *nodeFlags) add(cmd *cobra.Command) {
	f.addFiles(cmd)
	cmd.Flags().BoolVar(&f.allowUnknown, "allow-unknown", false, "accept nodes and subtrees that nothing defines")
}

// options are usable even with an error, which holds the faults in the leaves files. A tree that
// needs --models or --allow-unknown was written for other leaves than the shipped ones, whose tags
// it may reuse, so those are left out.
func (f *nodeFlags) options(app *App) (btxml.Options, error) {
	catalog := leaves.NewCatalog(rosmsg.Default())
	var errs source.Errors
	for _, file := range f.leaves {
		errs.Add(source.Pos{}, catalog.Load(file))
	}
	return btxml.Options{Nodes: catalog.Nodes, Models: f.models, AllowDescribed: true, AllowUnknown: f.allowUnknown}, errs.Err()
}

func addMainTreeFlag(cmd *cobra.Command, id *string) {
	cmd.Flags().StringVar(id, "main-tree", "", "the `ID` of the tree to use (default: the file's main_tree_to_execute)")
}

func buildTree(path, mainTree string, opts btxml.Options) (*bt.Tree, error) {
	def, err := btxml.Load(path, opts)
	if err != nil {
		return nil, err
	}
	return def.Build(mainTree)
}

// choice is a flag that takes one of a few words. The first is the default.
type choice struct {
	words  []string
	chosen int
}

func addFormatFlag(cmd *cobra.Command, formats ...string) *choice {
	c := &choice{words: formats}
	cmd.Flags().Var(c, "format", "what to print")
	return c
}

func (c *choice) String() string { return c.words[c.chosen] }

func (c *choice) Type() string { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	i := slices.Index(c.words, word)
	if i < 0 {
		return fmt.Errorf("expected one of %s", strings.Join(c.words, ", "))
	}
	c.chosen = i
	return nil
}

// settings is a repeated flag that gives root blackboard entries their first values.
type settings map[string]script.Value

func addSetFlag(cmd *cobra.Command) settings {
	s := settings{}
	cmd.Flags().Var(s, "set", "give a root blackboard entry its first value; may be repeated")
	return s
}

func (settings) String() string { return "" }

func (settings) Type() string { return "KEY=VALUE" }

func (s settings) Set(text string) error {
	key, literal, ok := strings.Cut(text, "=")
	if !ok || key == "" {
		return fmt.Errorf("expected %s", s.Type())
	}
	value, ok := script.ParseNumber(literal)
	if literal == "true" || literal == "false" {
		value = script.Bool(literal == "true")
	} else if !ok {
		value = script.String(literal)
	}
	s[key] = value
	return nil
}
