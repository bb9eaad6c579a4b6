package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/monitor"
	"github.com/btexec/btexec/internal/watch/recorder"
	"github.com/btexec/btexec/internal/watch/replay"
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
				return printEvents(cmd, args[0], o.events)
			}
			input, err := app.viewedFrames(cmd, args[0], o)
			if err != nil {
				return err
			}
			recording, err := replay.Open(input)
			if errors.Is(err, replay.ErrNoFrames) {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if err != nil {
				return err
			}
			defer recording.Close()
			return servePage(cmd, o.listen, recording)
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

func printEvents(cmd *cobra.Command, path string, all bool) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	err := newRecordingReader(cmd).ReadFile(path, recorder.Frames(recorder.PrintCauses(out, time.Local, all)))
	return cmp.Or(out.Flush(), err)
}

func newRecordingReader(cmd *cobra.Command) *recorder.Reader {
	return &recorder.Reader{Damaged: func(err error) { fmt.Fprintln(cmd.ErrOrStderr(), err) }}
}

// viewedFrames returns the frames of a recording, or the one frame that shows a tree file.
func (app *App) viewedFrames(cmd *cobra.Command, path string, o viewOptions) (replay.Input, error) {
	if !recorder.IsRecording(path) {
		key, err := app.viewedTree(path, o)
		return replay.Input{Read: func(visit recorder.Visitor) error { return visit(key, nil) }}, err
	}
	reader := newRecordingReader(cmd)
	return replay.Input{
		Read:     func(visit recorder.Visitor) error { return reader.ReadFile(path, visit) },
		Progress: reader.Progress,
	}, nil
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

// servePage serves until a signal comes. If the recording cannot be read to its end, the page shows what can.
func servePage(cmd *cobra.Command, address string, recording *replay.Recording) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := monitor.Listen(address, monitor.Recorded(recording))
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Open %s (Ctrl-C ends)\n", server.URL())
	select {
	case <-recording.Done():
		if err := recording.Err(); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), err)
		}
	case <-ctx.Done():
	}
	<-ctx.Done()
	return server.Close()
}
