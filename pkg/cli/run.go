package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/nav2/navigator"
	"github.com/btexec/btexec/internal/runtime/realtime"
	"github.com/btexec/btexec/internal/watch/observe"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

const rosArgsFlag = "--ros-args"

// panicStatus is the exit status after a panic. Go's own is 2, which here means unusable input.
const panicStatus = 3

func newRunCommand(app *App, rosArgs *ros.Args) *cobra.Command {
	var nodes nodeFlags
	var mainTree string
	var dataFiles []string
	cmd := &cobra.Command{
		Use:   "run [TREE.xml] [--leaves FILE]... [--data FILE]... [--ros-args ...]",
		Short: "Run a tree as the ROS 2 node " + executor.DefaultName,
		Long: "Run a tree as the ROS 2 node " + executor.DefaultName + ". Everything after --ros-args is as for any ROS 2 node:\n" +
			"  btexec run mission.xml --ros-args -p on_finish:=exit -r __ns:=/robot1 --params-file params.yaml",
		Args:                  cobra.MaximumNArgs(1),
		DisableFlagsInUseLine: true,
	}
	nodes.addLeaves(cmd)
	addDataFlag(cmd, &dataFiles)
	addMainTreeFlag(cmd, &mainTree)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) > 0 {
			rosArgs.Set(ros.Setting{Name: "tree_file", Value: paths[0]})
		}
		if len(nodes.leaves) > 0 {
			rosArgs.Set(ros.Setting{Name: "leaves_files", Value: nodes.leaves})
		}
		if len(dataFiles) > 0 {
			rosArgs.Set(ros.Setting{Name: "data_files", Value: dataFiles})
		}
		if mainTree != "" {
			rosArgs.Set(ros.Setting{Name: "main_tree", Value: mainTree})
		}
		return app.runNode(cmd, *rosArgs, func(*executor.Options) {})
	}
	return cmd
}

func newNavigatorCommand(app *App, rosArgs *ros.Args) *cobra.Command {
	return &cobra.Command{
		Use:   "navigator [--ros-args ...]",
		Short: "Take the place of Nav2's bt_navigator",
		Long: "Take the place of Nav2's bt_navigator, with its name, its parameters and its actions:\n" +
			"  btexec navigator --ros-args --params-file nav2_params.yaml",
		Args:                  cobra.NoArgs,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return app.runNode(cmd, *rosArgs, navigator.Adapt)
		},
	}
}

// runNode runs an executor until it ends or a signal comes. adapt has the last word on its options.
func (app *App) runNode(cmd *cobra.Command, args ros.Args, adapt func(*executor.Options)) error {
	// Whatever would end the process ends the goals first. A closed log pipe ends nothing.
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), signals...)
	defer stop()
	signal.Ignore(syscall.SIGPIPE)
	console := ros.NewConsole(cmd.ErrOrStderr())
	defer console.Close()
	return app.run(ctx, args, console, adapt)
}

func (app *App) run(ctx context.Context, args ros.Args, console *ros.Console, adapt func(*executor.Options)) error {
	if app.Open == nil {
		return errors.New("this binary was built without a middleware")
	}
	guards := newSafeguards()
	transport, err := app.Open(args.Enclave)
	if err != nil {
		return err
	}
	defer transport.Close()

	var scheduling realtime.Options
	process := executor.Extension{Attach: func(e *executor.Executor) error {
		e.Observe(executor.Hooks{Diagnose: func(add func(key, value string)) {
			add("dropped log lines", strconv.Itoa(console.Dropped()))
		}})
		if app.ownsProcess {
			guards.attach(e)
		}
		return declareScheduling(e.Node().Params(), &scheduling)
	}}
	options := executor.Options{
		Args: args, Log: console.Logger(), Distro: os.Getenv("ROS_DISTRO"), Extensions: append(app.extensions(), observe.Extension(), process),
	}
	adapt(&options)
	e, err := executor.New(transport, options)
	if err != nil {
		guards.exited(false)
		return err
	}
	defer e.Close()
	leave, err := realtime.Enter(scheduling)
	if err == nil {
		defer leave()
	}
	// The watchdog comes second, so that it inherits the priority.
	if err == nil && app.ownsProcess {
		err = guards.start(e, args.Enclave)
	}
	if err != nil {
		guards.exited(false)
		return err
	}
	err = e.Run(ctx)
	guards.exited(true) // not deferred, since a panic is a crash
	if err != nil {
		return Failure{err}
	}
	return nil
}

func declareScheduling(params *ros.Params, scheduling *realtime.Options) error {
	err := params.Declare(ros.Param{
		Name: "realtime_priority", Default: int64(0), Max: realtime.MaxPriority, ReadOnly: true,
		Description: "The SCHED_RR priority of the process; 0 for ordinary scheduling.",
	}, ros.Param{
		Name: "cpus", Default: []int64{}, ReadOnly: true,
		Description: "The CPUs that the tick thread may run on, from 0 to " + strconv.Itoa(runtime.NumCPU()-1) + "; any if empty.",
	})
	scheduling.Priority = int(ros.ParamAs[int64](params, "realtime_priority"))
	for _, cpu := range ros.ParamAs[[]int64](params, "cpus") {
		scheduling.CPUs = append(scheduling.CPUs, int(cpu))
	}
	return err
}
