package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/tools/draw"
	"github.com/btexec/btexec/pkg/bt"
)

func newDrawCommand(app *App) *cobra.Command {
	var nodes nodeFlags
	var mainTree string
	cmd := &cobra.Command{
		Use:     "draw TREE.xml",
		Short:   "Draw a tree as text, Mermaid or DOT",
		Example: "  btexec draw tree.xml --format dot | dot -Tsvg > tree.svg",
		Args:    cobra.ExactArgs(1),
	}
	nodes.addFiles(cmd)
	addMainTreeFlag(cmd, &mainTree)
	format := addFormatFlag(cmd, "text", "mermaid", "dot")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		build := func() (*bt.Tree, error) {
			opts, err := nodes.options(app)
			if err != nil {
				return nil, err
			}
			return buildTree(args[0], mainTree, opts)
		}
		tree, err := build()
		if err != nil { // a tree written for other leaves has a shape all the same
			nodes.allowUnknown = true
			if tree, err = build(); err != nil {
				return err
			}
		}
		writers := map[string]func(io.Writer, *bt.Tree) error{"text": draw.Text, "mermaid": draw.Mermaid, "dot": draw.DOT}
		return writers[format.String()](cmd.OutOrStdout(), tree)
	}
	return cmd
}
