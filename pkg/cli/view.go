package cli

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/monitor"
	"github.com/btexec/btexec/internal/watch/recorder"
	"github.com/btexec/btexec/pkg/btxml"
)

type viewOptions struct {
	listen, mainTree string
	nodes            nodeFlags
	causes, events   bool
}

func newViewCommand(app *App) *cobra.Command {
	var o viewOptions
	cmd := &cobra.Command{
		Use:   "view RECORDING|TREE.xml",
		Short: "Replay a recording, or look at a tree, in the browser",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.causes || o.events {
				out := bufio.NewWriter(cmd.OutOrStdout())
				if err := readRecording(cmd, args[0], recorder.PrintCauses(out, time.Local, o.events)); err != nil {
					return err
				}
				return out.Flush()
			}
			lines, err := app.viewedFrames(cmd, args[0], o)
			if err != nil {
				return err
			}
			return servePage(cmd, o.listen, lines)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", "127.0.0.1:0", "serve the page at this `address`: PORT or HOST:PORT, where port 0 is any free one")
	flags.BoolVar(&o.causes, "causes", false, "print why each leaf was halted and each run ended, and exit")
	flags.BoolVar(&o.events, "events", false, "print every event, and exit")
	o.nodes.addFiles(cmd)
	addMainTreeFlag(cmd, &o.mainTree)
	return cmd
}

func (app *App) viewedFrames(cmd *cobra.Command, path string, o viewOptions) (lines monitor.Recorded, err error) {
	if !recorder.IsRecording(path) {
		key, err := app.viewedTree(path, o)
		if err != nil {
			return nil, err
		}
		return key.AppendLine(nil), nil
	}
	err = readRecording(cmd, path, func(f *journal.Frame) { lines = f.AppendLine(lines) })
	if err == nil && len(lines) == 0 {
		err = fmt.Errorf("%s: nothing has been recorded", path)
	}
	return lines, err
}

func (app *App) viewedTree(path string, o viewOptions) (*journal.Frame, error) {
	options, err := o.nodes.options(app)
	if err != nil {
		return nil, err
	}
	options.AllowUnknown = true
	definition, err := btxml.Load(path, options)
	if err != nil {
		return nil, err
	}
	tree, err := definition.Build(o.mainTree)
	if err != nil {
		return nil, err
	}
	id, _ := definition.Main(o.mainTree) // Build has made the same choice
	key := new(journal.Frame)
	journal.NewTracker(tree, id).Key(key)
	return key, nil
}

func readRecording(cmd *cobra.Command, path string, visit func(*journal.Frame)) error {
	damage, err := recorder.ReadFile(path, visit)
	for _, line := range damage {
		fmt.Fprintln(cmd.ErrOrStderr(), line)
	}
	return err
}

func servePage(cmd *cobra.Command, address string, source monitor.Source) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := monitor.Listen(address, source)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Open %s (Ctrl-C ends)\n", server.URL())
	<-ctx.Done()
	return server.Close()
}
