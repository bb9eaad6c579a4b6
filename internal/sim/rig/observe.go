package rig

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// Status is btexec/msg/Status.
type Status struct {
	State, Result, Cause, LastHalt string
	Run                            uint64
	Running, WaitingFor, Stopping  []string
}

// Transition is btexec/msg/Transition.
type Transition struct {
	Node         int
	Name, Status string
}

// Observations are what the rig has heard.
type Observations struct {
	Status      Status
	Transitions []Transition
	// Drives are the robot's navigate_to_pose goals, oldest first, as its server reports them.
	Drives []actionclient.GoalState

	X, Y, Speed   float64
	Battery       float64
	EmergencyStop bool

	transitions *ros.Subscription
}

func (r *Rig) observe() error {
	var errs error
	listen := func(s *ros.Subscription, err error) *ros.Subscription {
		errs = errors.Join(errs, err)
		return s
	}
	listen(ros.Listen(r.node, "/bt_executor/status", "btexec/msg/Status", func(m Status) { r.Status = m }))
	r.transitions = listen(ros.Listen(r.node, "/bt_executor/transitions", "btexec/msg/Transitions", func(m struct{ Transitions []Transition }) {
		r.Transitions = append(r.Transitions, m.Transitions...)
	}))
	listen(ros.Listen(r.node, "odom", "nav_msgs/msg/Odometry", func(m script.Value) {
		position := m.Get("pose", "pose", "position")
		r.X, r.Y, r.Speed = position.Get("x").Float(), position.Get("y").Float(), m.Get("twist", "twist", "linear", "x").Float()
	}))
	listen(ros.Listen(r.node, "battery_state", "sensor_msgs/msg/BatteryState", func(m struct{ Percentage float64 }) { r.Battery = m.Percentage }))
	listen(ros.Listen(r.node, "emergency_stop", "std_msgs/msg/Bool", func(m struct{ Data bool }) { r.EmergencyStop = m.Data }))
	_, err := actionclient.New(r.node, "navigate_to_pose", nil, actionclient.Handlers{Status: r.noteDrives})
	return errors.Join(errs, err)
}

// noteDrives keeps goals that the server has forgotten.
func (r *Rig) noteDrives(_ ros.GUID, goals []actionclient.GoalState) {
	for _, goal := range goals {
		if i := slices.IndexFunc(r.Drives, func(known actionclient.GoalState) bool { return known.ID == goal.ID }); i >= 0 {
			r.Drives[i] = goal
		} else {
			r.Drives = append(r.Drives, goal)
		}
	}
}

// StartExecutor runs a mission, and waits until the rig will hear its transitions.
func (r *Rig) StartExecutor(mission string, params ...string) (*Process, error) {
	p, err := r.Start(Executor(mission, params...))
	if err != nil {
		return nil, err
	}
	return p, r.Await("the executor", func() bool { return r.Status.State != "" && r.transitions.Publishers() > 0 })
}

var monitorLine = regexp.MustCompile(`monitor: (http://\S+)`)

// MonitorAddress returns the web monitor's URL, for an executor that was given Monitor.
func (r *Rig) MonitorAddress(executor *Process) (string, error) {
	if err := r.Await("the web monitor", func() bool { return monitorLine.MatchString(executor.Output()) }); err != nil {
		return "", err
	}
	return monitorLine.FindStringSubmatch(executor.Output())[1], nil
}

// AwaitResult waits for a run, counted from 1, to end, and fails unless it has the result.
func (r *Rig) AwaitResult(run uint64, result string) error {
	err := r.Await(fmt.Sprintf("run %d to end", run), func() bool { return r.Status.Run >= run && r.Status.State == "idle" })
	if s := r.Status; err == nil && (s.Run != run || s.Result != result) {
		return fmt.Errorf("run %d ended in %s (%s), but run %d was to end in %s", s.Run, s.Result, s.Cause, run, result)
	}
	return err
}

// SetEmergencyStop presses or releases the robot's e-stop.
func (r *Rig) SetEmergencyStop(pressed bool) error {
	return r.call("set_emergency_stop", "std_srvs/srv/SetBool", struct{ Data bool }{pressed}, succeeded)
}

// StartRun has the executor start its tree over.
func (r *Rig) StartRun() error {
	return r.call("/bt_executor/start", "std_srvs/srv/Trigger", nil, succeeded)
}

// SetParameter gives a parameter of the executor a number.
func (r *Rig) SetParameter(name string, number float64) error {
	request := ros.SetRequest(name, number)
	return r.call("/bt_executor/set_parameters_atomically", "rcl_interfaces/srv/SetParametersAtomically", request, []string{"result", "successful"})
}

var succeeded = []string{"success"}

// call fails unless the response is true at the path.
func (r *Rig) call(service, typeName string, request any, path []string) error {
	client, err := r.node.Connect(service, typeName)
	if err != nil {
		return err
	}
	defer client.Close()
	if err := r.Await(service, client.Available); err != nil {
		return err
	}
	var answered bool
	var refusal error
	_, err = ros.Call(client, request, ros.Never, func(response script.Value, err error) {
		answered, refusal = true, err
		if err == nil && response.Get(path...).Int() == 0 {
			refusal = fmt.Errorf("%s answered %v", service, response)
		}
	})
	if err == nil {
		err = r.Await("the answer of "+service, func() bool { return answered })
	}
	return errors.Join(err, refusal)
}
