package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

func newModelCommand(app *App) *cobra.Command {
	var nodes nodeFlags
	cmd := &cobra.Command{
		Use:     "model",
		Short:   "Write a TreeNodesModel of the leaves, for Groot2's editor",
		Example: "  btexec model --leaves leaves.yaml > models.xml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := nodes.options(app)
			if err != nil {
				return err
			}
			types := slices.DeleteFunc(opts.Nodes.Manifests(), (*bt.Manifest).Standard)
			return btxml.NewModel(types).WriteFile(cmd.OutOrStdout())
		},
	}
	nodes.addLeaves(cmd)
	return cmd
}
