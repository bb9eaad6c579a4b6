// Command demo is `make demo` and, with --gazebo, `make sim`. It runs the pick-and-place mission as
// real processes on loopback, shows the tree, and exits 1 unless every step happens.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/btexec/btexec/internal/sim/rig"
)

// treeFile is the tree of rig.PickAndPlace.
const treeFile = "config/pick_and_place.xml"

func main() {
	gazebo := flag.Bool("gazebo", false, "deliver the box in Gazebo")
	gui := flag.Bool("gui", false, "with --gazebo, open Gazebo's window")
	flag.Parse()
	story := (*demo).emergencyStop
	if *gazebo {
		story = func(d *demo) error { return d.inGazebo(*gui) }
	}
	if err := run(story); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(story func(*demo) error) error {
	// With SIGPIPE caught, a reader that leaves, such as head, still lets the processes be stopped.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	tree, err := readTree(treeFile)
	if err != nil {
		return err
	}
	r, err := rig.Open(ctx, ".")
	if err != nil {
		return err
	}
	d := &demo{r, newScreen(os.Stdout, tree, &r.Observations)}
	r.OnSpin = d.refresh
	if err = story(d); err != nil && ctx.Err() == nil {
		fmt.Fprint(os.Stderr, r.Logs())
	}
	return errors.Join(err, r.Close())
}
