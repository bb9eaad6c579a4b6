package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/tools/verify"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/script"
)

// nodeFlags say what the tags mean, to a command that looks at a tree without running it.
type nodeFlags struct {
	leaves, models []string
	allowUnknown   bool
}

func (f *nodeFlags) vocabulary() verify.Vocabulary {
	return verify.Vocabulary{Leaves: f.leaves, Models: f.models, AllowUnknown: f.allowUnknown}
}

func (f *nodeFlags) addLeaves(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.leaves, "leaves", nil, "a leaves `file`, or a directory of them; may be repeated (default: the shipped leaves)")
}

func (f *nodeFlags) addFiles(cmd *cobra.Command) {
	f.addLeaves(cmd)
	cmd.Flags().StringArrayVar(&f.models, "models", nil, "an XML `file` whose TreeNodesModel describes more nodes; may be repeated")
}

func (f *nodeFlags) add(cmd *cobra.Command) {
	f.addFiles(cmd)
	cmd.Flags().BoolVar(&f.allowUnknown, "allow-unknown", false, "accept nodes and subtrees that nothing defines")
}

// options have Nodes even with an error, if that holds only faults in the leaves files.
func (f *nodeFlags) options(app *App) (btxml.Options, error) {
	catalog, err := app.emptyCatalog()
	if err != nil {
		return btxml.Options{}, err
	}
	return f.vocabulary().Load(catalog)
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
	value, err := verify.ParseValue(literal)
	s[key] = value
	return err
}
