// Package cli is the btexec command line, one file per command.
//
// A custom executor is a main that calls Main with its own nodes; cmd/btexec is the stock one.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// App is what the commands share.
type App struct {
	// Open joins the ROS graph: dds.Open.
	Open func(enclave string) (ros.Transport, error)
	// Nodes are the binary's own types of node.
	Nodes []*bt.Manifest
	// Extensions, if set, returns further extensions, anew for each executor.
	Extensions func() []executor.Extension
	// Version is what --version prints; the module's version if empty.
	Version string

	// ownsProcess is set by Main. Only then can the binary be started again as a watchdog.
	ownsProcess bool
}

// A Failure is a run, test or proof that failed: exit status 1. Any other error from a command
// is unusable input: exit status 2. Err is nil if the command has already said why.
type Failure struct{ Err error }

func (f Failure) Error() string {
	if f.Err == nil {
		return ""
	}
	return f.Err.Error()
}

func (f Failure) Unwrap() error { return f.Err }

// errReported is unusable input that the command has already described.
var errReported = errors.New("")

// Main runs the command in os.Args and exits.
//
// The run command starts the same binary a second time, as the watchdog that cancels its goals if
// it dies. So whatever a program does before it calls Main happens in both processes. Open devices
// and start goroutines in an extension's Attach.
func Main(app App) {
	app.becomeWatchdogIfAsked()
	app.ownsProcess = true
	status := panicStatus
	defer func() {
		if value := recover(); value != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n\n%s", value, debug.Stack())
		}
		os.Exit(status)
	}()
	status = app.Execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr)
}

// Execute runs one command within a larger program or a test, and returns its exit status. Unlike
// Main, it leaves a node without a watchdog, and does not handle Ctrl-Z or a respawn.
func (app App) Execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := app.execute(ctx, args, stdout, stderr)
	if err == nil {
		return 0
	}
	if text := err.Error(); text != "" {
		fmt.Fprintln(stderr, text)
	}
	if _, failed := errors.AsType[Failure](err); failed {
		return 1
	}
	return 2
}

func (app App) execute(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	// `ros2 run` gives no command. Outside a ROS shell, no arguments at all ask for help.
	if len(args) > 0 && args[0] == rosArgsFlag || len(args) == 0 && os.Getenv("AMENT_PREFIX_PATH") != "" {
		args = append([]string{"run"}, args...)
	}
	var rosArgs ros.Args
	if len(args) > 0 && (args[0] == "run" || args[0] == "navigator") {
		var err error
		if rosArgs, args, err = ros.ParseArgs(args); err != nil {
			return err
		}
	}
	root := &cobra.Command{
		Use:           "btexec",
		Short:         "Run, check, test and prove behavior trees for ROS 2",
		Version:       app.version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newRunCommand(&app, &rosArgs),
		newNavigatorCommand(&app, &rosArgs),
		newCheckCommand(&app),
		newTraceCommand(&app),
		newVerifyCommand(&app),
		newModelCommand(&app),
		newDrawCommand(&app),
		newViewCommand(&app),
		newTestCommand(&app),
	)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	return root.ExecuteContext(ctx)
}

func (app App) version() string {
	if info, ok := debug.ReadBuildInfo(); ok && app.Version == "" {
		return info.Main.Version
	}
	return app.Version
}
