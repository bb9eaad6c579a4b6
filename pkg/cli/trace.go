package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/tools/trace"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/source"
)

func newTraceCommand(app *App) *cobra.Command {
	var (
		tracer           trace.Tracer
		stubs            []string
		mainTree, period string
	)
	cmd := &cobra.Command{
		Use:     "trace TREE.xml",
		Short:   "Tick a tree without ROS, with stubs for its leaves",
		Example: "  btexec trace tree.xml --stub IsPathClear=SUCCESS,SUCCESS,FAILURE --stub Navigate=RUNNING --ticks 3",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringArrayVar(&stubs, "stub", nil, "a leaf and what it returns on each tick, wrapping round: `TAG=RUNNING,SUCCESS`; may be repeated")
	cmd.Flags().IntVar(&tracer.Ticks, "ticks", 10, "how many times to tick, also past the end of a run")
	cmd.Flags().IntSliceVar(&tracer.HaltAfter, "halt-after", nil, "halt the tree after tick `K`; may be repeated")
	cmd.Flags().StringVar(&period, "period", "20ms", "the virtual `time` from one tick to the next")
	addMainTreeFlag(cmd, &mainTree)
	given, format := addMissionFlags(cmd), addFormatFlag(cmd, string(trace.Text), string(trace.JSONL), string(trace.Summary))
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if tracer.Ticks < 0 || slices.ContainsFunc(tracer.HaltAfter, func(k int) bool { return k < 1 }) {
			return errors.New("--ticks must be at least 0, and --halt-after at least 1")
		}
		if tracer.Period, err = source.ParseDuration(period); err != nil {
			return fmt.Errorf("--period: %w", err)
		}
		tracer.Format = trace.Format(format.String())
		nodes, err := stubbedNodes(app, &tracer, stubs)
		if err != nil {
			return err
		}
		m, err := given.read()
		if err != nil {
			return err
		}
		tree, err := buildTree(args[0], cmp.Or(mainTree, m.MainTree), btxml.Options{Nodes: nodes, Remedy: "give it a --stub"})
		if err != nil {
			return err
		}
		m.blackboard.Fill(tree.Blackboard())
		if err := tracer.Run(cmd.OutOrStdout(), tree); err != nil {
			return Failure{err}
		}
		return nil
	}
	return cmd
}

func stubbedNodes(app *App, tracer *trace.Tracer, stubs []string) (*bt.Registry, error) {
	catalog, err := app.emptyCatalog()
	if err != nil {
		return nil, err
	}
	nodes, seen := catalog.Nodes, map[string]bool{}
	for _, text := range stubs {
		stub, err := tracer.Stub(text)
		if err != nil {
			return nil, err
		}
		if m := nodes.Lookup(stub.Tag); m != nil && !m.Kind.IsLeaf() {
			return nil, fmt.Errorf("stub %s: only a leaf can be stubbed, and this is a %v", stub.Tag, m.Kind)
		}
		if seen[stub.Tag] {
			return nil, fmt.Errorf("stub %s is given twice", stub.Tag)
		}
		seen[stub.Tag] = true
		nodes.Replace(stub)
	}
	return nodes, nil
}
