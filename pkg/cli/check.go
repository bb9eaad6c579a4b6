package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/pkg/btxml"
)

func newCheckCommand(app *App) *cobra.Command {
	var nodes nodeFlags
	cmd := &cobra.Command{
		Use:   "check TREE.xml...",
		Short: "Report every error and warning in trees and their leaves",
		Long:  "Report every error and warning in trees and their leaves. The exit status is 2 if there is an error, and otherwise 0.",
		Args:  cobra.ArbitraryArgs,
	}
	nodes.add(cmd)
	given := addMissionFlags(cmd)
	format := addFormatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, faults := given.read()
		paths, err := m.trees(args)
		if err != nil {
			return cmp.Or(faults, err)
		}
		if len(nodes.leaves) == 0 {
			nodes.leaves = m.LeavesFiles
		}
		opts, err := nodes.options(app)
		if opts.Nodes == nil {
			return err
		}
		report := checkReport{Findings: []btxml.Finding{}, seen: map[btxml.Finding]bool{}}
		report.add(btxml.Findings(faults))
		report.add(btxml.Findings(err))
		opts.Blackboard, opts.Supplied = m.blackboard, m.supplied
		err = cmp.Or(faults, err)
		for _, path := range paths {
			found := btxml.Check(path, opts)
			if report.add(found); err == nil && !slices.ContainsFunc(found, func(f btxml.Finding) bool { return f.Severity == btxml.Error }) {
				report.passed = append(report.passed, path)
			}
		}
		if format.String() == "text" {
			report.print(cmd)
		} else if err := json.NewEncoder(cmd.OutOrStdout()).Encode(report); err != nil {
			return err
		}
		if report.Errors > 0 {
			return errReported
		}
		return nil
	}
	return cmd
}

type checkReport struct {
	Errors   int             `json:"errors"`
	Warnings int             `json:"warnings"`
	Findings []btxml.Finding `json:"findings"`

	seen   map[btxml.Finding]bool // several files may include the same one
	passed []string
}

func (r *checkReport) add(found []btxml.Finding) {
	for _, f := range found {
		if r.seen[f] {
			continue
		}
		r.seen[f], r.Findings = true, append(r.Findings, f)
		switch f.Severity {
		case btxml.Error:
			r.Errors++
		case btxml.Warning:
			r.Warnings++
		}
	}
}

func (r *checkReport) print(cmd *cobra.Command) {
	for _, f := range r.Findings {
		fmt.Fprintln(cmd.ErrOrStderr(), f)
	}
	for _, path := range r.passed {
		fmt.Fprintf(cmd.OutOrStdout(), "%s: ok\n", path)
	}
}
