package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/sim/rig"
	"github.com/btexec/btexec/pkg/ros"
)

type demo struct {
	*rig.Rig
	*screen
}

// A step is said once it has been done and checked.
type step struct {
	text string
	do   func() error
}

func (d *demo) play(steps ...step) error {
	for _, s := range steps {
		if err := s.do(); err != nil {
			return err
		}
		d.say(s.text)
	}
	return nil
}

func (d *demo) until(what string, done func() bool) func() error {
	return func() error { return d.Await(what, done) }
}

func (d *demo) start(command []string) func() error {
	return func() error {
		_, err := d.Start(command)
		return err
	}
}

// startExecutor goes before the robot, so that the first run waits and is seen from its first tick.
func (d *demo) startExecutor(params ...string) error {
	executor, err := d.StartExecutor(rig.PickAndPlace, append(params, rig.Monitor)...)
	if err != nil {
		return err
	}
	d.say("btexec is up with " + treeFile + ", and waits for a robot")
	address, err := d.MonitorAddress(executor)
	if err != nil {
		return err
	}
	d.say("Watch the tree in a browser at " + address)
	return nil
}

func (d *demo) emergencyStop() error {
	d.Patience = 25 * time.Second
	if err := d.startExecutor(); err != nil {
		return err
	}
	return d.play(
		step{"simbot is started, as a second process", d.start(rig.KinematicRobot)},
		step{"The robot is on its way: pressing the e-stop mid-drive", d.until("the robot to drive", func() bool {
			return slices.Contains(d.Status.Running, "MoveToPickup") && math.Hypot(d.X, d.Y) > 0.7
		})},
		step{"The guard halted MoveToPickup, and the robot reports its goal cancelled", d.interrupt},
		step{"The robot stands still", d.standStill},
		step{"The e-stop is released", func() error { return d.SetEmergencyStop(false) }},
		step{"The mission starts over", d.startOver},
		step{"The mission ended in SUCCESS", func() error { return d.AwaitResult(2, "SUCCESS") }},
		step{"The robot is at the drop-off", d.until("the robot's last goal to succeed", func() bool {
			return len(d.Drives) == 3 && d.Drives[1].Status == ros.GoalSucceeded && d.Drives[2].Status == ros.GoalSucceeded &&
				math.Hypot(d.X-2, d.Y+1.5) < 0.05
		})},
	)
}

func (d *demo) interrupt() error {
	if err := d.SetEmergencyStop(true); err != nil {
		return err
	}
	if err := d.AwaitResult(1, "FAILURE"); err != nil {
		return err
	}
	return d.Await("the goal to be cancelled", func() bool {
		return len(d.Drives) == 1 && d.Drives[0].Status == ros.GoalCanceled && d.Speed == 0 &&
			slices.ContainsFunc(d.Transitions, func(t rig.Transition) bool { return t.Name == "MoveToPickup" && t.Status == "HALTED" })
	})
}

// standStill also leaves time to read the screen.
func (d *demo) standStill() error {
	x, y, since := d.X, d.Y, time.Now()
	err := d.Await("a pause", func() bool { return time.Since(since) > 2*time.Second })
	if moved := math.Hypot(d.X-x, d.Y-y); err == nil && moved > 0 {
		return fmt.Errorf("the robot moved %.3f m with the e-stop pressed", moved)
	}
	return err
}

func (d *demo) startOver() error {
	// The executor hears of the release on a topic, which a service call could overtake.
	since := time.Now()
	if err := d.Await("the e-stop's release", func() bool { return !d.EmergencyStop && time.Since(since) > time.Second/2 }); err != nil {
		return err
	}
	if err := d.StartRun(); err != nil {
		return err
	}
	return d.Await("the first step again", func() bool { return d.Status.Run == 2 && slices.Contains(d.Status.Running, "MoveToPickup") })
}

func (d *demo) inGazebo(gui bool) error {
	d.Patience = 5 * time.Minute // Gazebo may run far below real time
	if err := rig.FindGazebo(); err != nil {
		return err
	}
	world, err := d.WatchWorld()
	if err != nil {
		return err
	}
	if err := d.play(step{"Gazebo is started with " + rig.World, d.start(rig.Gazebo(rig.World))}); err != nil {
		return err
	}
	var window *rig.Process
	if gui {
		if window, err = d.openWindow(); err != nil {
			return err
		}
	}
	if err := d.startExecutor(rig.SimTime); err != nil {
		return err
	}
	err = d.play(
		step{"simbot is started, with Gazebo's robot as its body", d.start(rig.GazeboRobot)},
		step{"The mission ended in SUCCESS", func() error { return d.AwaitResult(1, "SUCCESS") }},
		step{"Gazebo has the box on the drop-off station", world.CheckDelivered},
	)
	if err != nil || !gui {
		return err
	}
	d.say("Close Gazebo's window to end")
	d.Patience = 24 * time.Hour
	return d.Await("the window to be closed", window.Exited)
}

// openWindow holds the mission back until there is something to watch it in.
func (d *demo) openWindow() (*rig.Process, error) {
	window, err := d.Start(rig.GazeboWindow)
	if err != nil {
		return nil, err
	}
	probe, err := d.Start([]string{"gz", "topic", "-e", "-n", "1", "-t", "/gui/camera/pose"})
	if err != nil {
		return nil, err
	}
	probe.MayExit = true
	err = d.Await("Gazebo's window", probe.Exited)
	window.MayExit = true
	return window, err
}
