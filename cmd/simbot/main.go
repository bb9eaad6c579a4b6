// Command simbot is a simulated robot for btexec's missions to run against.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/sim/gz"
	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/internal/sim/simbot/gazebo"
	"github.com/btexec/btexec/internal/sim/simbot/navigation"
	"github.com/btexec/btexec/internal/sim/simbot/warehouse"
	"github.com/btexec/btexec/pkg/dds"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

type flags struct {
	gazebo, nav2, warehouse bool
}

func main() {
	args, rest, err := ros.ParseArgs(os.Args[1:])
	if err == nil {
		var f flags
		cmd := &cobra.Command{
			Use:   "simbot [flags] [--ros-args ...]",
			Short: "A simulated robot with a gripper, a battery and an e-stop, as a ROS 2 node",
			Args:  cobra.NoArgs, SilenceErrors: true, SilenceUsage: true,
			RunE: func(*cobra.Command, []string) error { return run(f, args) },
		}
		cmd.Flags().BoolVar(&f.gazebo, "gazebo", false, "drive the robot of sim/warehouse.sdf in Gazebo, and publish /clock")
		cmd.Flags().BoolVar(&f.nav2, "nav2", false, "offer Nav2's planner, controller and behavior servers in place of navigate_to_pose")
		cmd.Flags().BoolVar(&f.warehouse, "warehouse", false, "also offer the orders, aisles, picks and button of examples/warehouse")
		cmd.SetArgs(append([]string{}, rest...))
		err = cmd.Execute()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func run(f flags, args ros.Args) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	console := ros.NewConsole(os.Stderr)
	defer console.Close()
	transport, err := dds.Open(args.Enclave)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, transport.Close()) }()
	node, err := ros.NewNode(transport, ros.Options{
		Name: "simbot", Args: args, Types: rosmsg.Default(), Log: console.Logger(), Distro: os.Getenv("ROS_DISTRO"),
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()

	opts := simbot.Options{NoNavigator: f.nav2, Managed: f.nav2}
	if f.gazebo {
		settings, err := gz.SettingsFrom(os.LookupEnv)
		if err != nil {
			return err
		}
		body, err := gazebo.Open(settings)
		if err != nil {
			return err
		}
		defer body.Close()
		opts.Body = body
	}
	robot, err := simbot.New(node, opts)
	if err == nil && f.nav2 {
		err = navigation.Serve(node, robot)
	}
	if err == nil && f.warehouse {
		err = warehouse.Serve(node, robot)
	}
	if err != nil {
		return err
	}
	robot.Run(ctx)
	return nil
}
