package rig

import (
	"errors"
	"os/exec"
)

// The missions, as directories of examples/ with a params.yaml.
const (
	PickAndPlace = "pick_and_place"
	Docking      = "docking"
	Warehouse    = "warehouse"
)

// Interfaces gives simbot and the executor the types of the warehouse mission.
const Interfaces = "AMENT_PREFIX_PATH=examples/warehouse"

// World is the warehouse. Gazebo finds the models that it includes through ResourcePath.
const (
	World        = "sim/warehouse.sdf"
	ResourcePath = "GZ_SIM_RESOURCE_PATH=sim"
)

// The commands, as run from the top of the repository. docker-compose.yml has the same ones.
var (
	KinematicRobot = []string{"bin/simbot", "--warehouse"}
	GazeboRobot    = []string{"bin/simbot", "--gazebo", "--warehouse"}
	GazeboWindow   = []string{"gz", "sim", "-g"}
)

// Gazebo is the command that runs a world without a window.
func Gazebo(world string) []string { return []string{"gz", "sim", "-s", "-r", world} }

// Parameters of the executor.
const (
	SimTime = "use_sim_time:=true"
	Monitor = "monitor_address:=127.0.0.1:0"
)

// Executor is the command that runs a mission, with parameters written as name:=value.
func Executor(mission string, params ...string) []string {
	command := []string{"bin/btexec", "run", "--ros-args", "--params-file", "config/params.yaml", "--params-file", "examples/" + mission + "/params.yaml"}
	for _, p := range params {
		command = append(command, "-p", p)
	}
	return command
}

// FindGazebo says how to get Gazebo if it is not on the PATH.
func FindGazebo() error {
	if _, err := exec.LookPath("gz"); err == nil {
		return nil
	}
	return errors.New(`gz is not on the PATH. Install Gazebo Harmonic (https://gazebosim.org/docs/harmonic/install), or:
  micromamba create -y -p "$PWD/.tools/gz" -c conda-forge gz-sim=8
which make then finds by itself`)
}
