package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/tools/scenario"
	"github.com/btexec/btexec/pkg/ros"
)

func newTestCommand(app *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test SCENARIO.yaml...",
		Short: "Run scenarios on the real executor, with no robot and in virtual time",
		Long: "Run scenarios on the real executor, with no robot and in virtual time. A directory stands for its YAML files.\n" +
			"The report ends with the nodes that no scenario reached.",
		Args: cobra.MinimumNArgs(1),
	}
	junit := cmd.Flags().String("junit", "", "also write the results to this `FILE` as JUnit XML")
	verbose := cmd.Flags().BoolP("verbose", "v", false, "show the whole timeline of every scenario")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		files, misnamed, err := scenario.Find(paths...)
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		for _, file := range misnamed {
			fmt.Fprintf(out, "skip  %s: it looks like a scenario, but its name does not end in .yaml\n", ros.Printable(file))
		}
		opts := app.ScenarioOptions()
		opts.WholeTrace = *verbose
		var results []scenario.Result
		count := map[string]int{}
		for _, file := range files {
			r := scenario.Run(file, opts)
			results = append(results, r)
			count[printResult(out, cmd.ErrOrStderr(), r, *verbose)]++
		}
		fmt.Fprintf(out, "\n%d of %d scenarios passed\n", count["ok"], len(results))
		printCoverage(out, opts.Coverage)
		if err := writeJUnit(*junit, results); err != nil {
			return err
		}
		if count["ERROR"] > 0 {
			return errReported
		} else if count["FAIL"] > 0 {
			return Failure{}
		}
		return nil
	}
	return cmd
}

// ScenarioOptions returns what the test command runs scenarios with: the stock nodes, the app's
// own, and an empty Coverage.
func (app *App) ScenarioOptions() scenario.Options {
	return scenario.Options{Extensions: app.extensions, Coverage: new(scenario.Coverage)}
}

func printResult(out, errOut io.Writer, r scenario.Result, verbose bool) (verdict string) {
	if r.Err != nil && !r.Failed() {
		fmt.Fprintf(out, "ERROR %s\n", ros.Printable(r.File))
		fmt.Fprint(errOut, r.Report())
		return "ERROR"
	}
	if verdict = "ok"; r.Failed() {
		verdict = "FAIL"
	}
	title := ros.Printable(r.File + ": " + r.Name)
	if r.MissionTime > 0 {
		title += fmt.Sprintf(" (%v of mission time)", r.MissionTime)
	}
	fmt.Fprintf(out, "%-5s %s\n", verdict, title)
	if r.Failed() || verbose {
		fmt.Fprint(out, r.Report())
	}
	return verdict
}

func printCoverage(out io.Writer, c *scenario.Coverage) {
	if len(c.Nodes) == 0 {
		return
	}
	unreached := c.Unreached()
	fmt.Fprintf(out, "%d of %d nodes reached\n", len(c.Nodes)-len(unreached), len(c.Nodes))
	for _, n := range unreached {
		fmt.Fprintln(out, ros.Printable(fmt.Sprintf("%s: no scenario reached %s", n.Pos, n.Name)))
	}
}

func writeJUnit(path string, results []scenario.Result) error {
	if path == "" {
		return nil
	}
	var text bytes.Buffer
	if err := scenario.WriteJUnit(&text, results); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}
