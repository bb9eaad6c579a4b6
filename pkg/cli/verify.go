package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/tools/verify"
	"github.com/btexec/btexec/pkg/ros"
)

func newVerifyCommand(app *App) *cobra.Command {
	var (
		nodes     nodeFlags
		subject   verify.Subject
		opts      verify.Options
		exclusive []string
		save      string
	)
	cmd := &cobra.Command{
		Use:   "verify TREE.xml",
		Short: "Prove that a guard stops every action, or show how it does not",
		Long: `Explore every state that the tree can reach, with conditions changing freely between ticks and
actions running, succeeding or failing freely. The exit status is 0 if every property is proved,
and 1 if one is refuted or not proved.

A node is named by its tag or name, perhaps followed by port=value pairs or by #2 for its second use.`,
		Example: "  btexec verify config/pick_and_place.xml --guard IsEmergencyStopInactive",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.Guards, "guard", nil, "prove that no action runs while this `condition` is false, or true with a leading !; may be repeated")
	flags.StringArrayVar(&opts.Actions, "action", nil, "narrow --guard to this `node` and the actions under it; may be repeated")
	flags.StringArrayVar(&exclusive, "exclusive", nil, "prove that the actions `A,B` never run together; may be repeated")
	flags.BoolVar(&opts.Reachable, "reachable", false, "prove that every node can be reached")
	flags.BoolVar(&opts.Finishes, "finishes", false, "prove that the tree can always still finish")
	flags.StringVar(&save, "save", "", "write the first counterexample to this scenario `file`")
	flags.StringArrayVar(&subject.Conditions, "condition", nil, "take this undefined `leaf` for a condition; may be repeated")
	flags.IntVar(&opts.MaxStates, "max-states", verify.DefaultMaxStates, "give up after this many states")
	nodes.add(cmd)
	addMainTreeFlag(cmd, &subject.MainTree)
	given := addMissionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(opts.Guards)+len(exclusive) == 0 && !opts.Reachable && !opts.Finishes:
			return errors.New("say what to prove: --guard, --exclusive, --reachable or --finishes")
		case len(opts.Actions) > 0 && len(opts.Guards) == 0:
			return errors.New("--action narrows --guard, which is missing")
		case opts.MaxStates < 1:
			return errors.New("--max-states must be at least 1")
		}
		for _, list := range exclusive {
			opts.Exclusive = append(opts.Exclusive, strings.Split(list, ","))
		}
		m, err := given.read()
		if err == nil {
			subject.Tree, err = m.complete(args, &nodes, &subject.MainTree)
		}
		if err != nil {
			return err
		}
		subject.Blackboard, subject.Vocabulary, opts.Progress = m.fixedEntries(), nodes.vocabulary(), showProgress(cmd.ErrOrStderr())
		catalog, err := app.emptyCatalog()
		if err != nil {
			return err
		}
		results, err := verify.Verify(cmd.Context(), subject, catalog, opts)
		if err != nil {
			return err
		}
		return reportProofs(cmd.OutOrStdout(), results, save)
	}
	return cmd
}

func showProgress(w io.Writer) func(states, waiting int) {
	start, due := time.Now(), time.Second
	return func(states, waiting int) {
		if elapsed := time.Since(start); elapsed >= due {
			due = elapsed + 2*time.Second
			fmt.Fprintf(w, "%.0f s: %d states found, %d still to explore\n", elapsed.Seconds(), states, waiting)
		}
	}
}

func reportProofs(w io.Writer, results []verify.Result, save string) error {
	for _, r := range results {
		fmt.Fprintf(w, "%s: %s", r.Verdict, ros.Printable(r.Property))
		if r.Verdict == verify.Proved {
			fmt.Fprintf(w, " (states: %d)", r.States)
		}
		fmt.Fprintln(w)
		for _, line := range slices.Concat(r.Ticks, r.Reasons) {
			fmt.Fprintln(w, " ", ros.Printable(line))
		}
	}
	if i := slices.IndexFunc(results, verify.Result.CanSave); i >= 0 && save != "" {
		if err := results[i].Save(save); err != nil {
			return err
		}
		fmt.Fprintf(w, "saved; replay it with: btexec test %s\n", save)
	}
	if slices.ContainsFunc(results, func(r verify.Result) bool { return r.Verdict != verify.Proved }) {
		return Failure{}
	}
	return nil
}
