package actor

import (
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

// An EStop is the publisher of the latched topic that the leaf Released reads.
type EStop struct{ *ros.Publisher }

// NewEStop publishes nothing yet.
func NewEStop(node *ros.Node) (EStop, error) {
	p, err := node.Advertise("stop", "std_msgs/msg/Bool", ros.QoS{Latched: true, Depth: 1})
	return EStop{p}, err
}

// Set presses or releases the e-stop.
func (e EStop) Set(pressed bool) error { return e.Publish(struct{ Data bool }{pressed}) }

// Status is part of btexec/msg/Status.
type Status struct {
	State, Result, Cause, LastHalt string
	Run                            uint64
	Running, WaitingFor, Stopping  []string
}

// An Operator is a node in the test's own process. It spins only while one of its methods waits.
type Operator struct {
	*ros.Node
	// Status is the executor's newest.
	Status Status

	t       testing.TB
	stop    EStop
	clients map[string]*ros.Client
}

// NewOperator joins net with an e-stop.
func NewOperator(t testing.TB, net *wiretest.Net) *Operator {
	t.Helper()
	o := NewObserver(t, net)
	var err error
	o.stop, err = NewEStop(o.Node)
	o.Must(err)
	return o
}

// NewObserver joins net with an Operator that publishes nothing, and so cannot Stop.
func NewObserver(t testing.TB, net *wiretest.Net) *Operator {
	t.Helper()
	o := &Operator{t: t, clients: map[string]*ros.Client{}}
	var err error
	o.Node, err = newNode(net.Open(t), "operator")
	o.Must(err)
	_, err = ros.Listen(o.Node, "bt_executor/status", "btexec/msg/Status", func(s Status) { o.Status = s })
	o.Must(err)
	return o
}

// Must ends the test on an error.
func (o *Operator) Must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// Stop presses or releases the e-stop that the leaf Released reads.
func (o *Operator) Stop(pressed bool) { o.Must(o.stop.Set(pressed)) }

// Until spins until done reports true, and fails the test if that takes too long.
func (o *Operator) Until(what string, done func() bool) {
	o.t.Helper()
	deadline := o.Now().Add(wiretest.Patience)
	for o.Spin(); !done(); o.Spin() {
		if o.Now() > deadline {
			o.t.Fatalf("timed out waiting for %s; the executor's status is %+v", what, o.Status)
		}
		o.Wait(o.Now().Add(5 * time.Millisecond))
	}
}

// Pass spins for a while.
func (o *Operator) Pass(d time.Duration) {
	for end := o.Now().Add(d); o.Now() < end; o.Spin() {
		o.Wait(end)
	}
}

// Call calls a service, once it is available, and returns its response.
func Call[Out any](o *Operator, service, typeName string, request any) (response Out) {
	o.t.Helper()
	client := o.clients[service]
	if client == nil {
		var err error
		client, err = o.Connect(service, typeName)
		o.Must(err)
		o.clients[service] = client
	}
	o.Until(service, client.Available)
	answered := false
	_, err := ros.Call(client, request, wiretest.Patience, func(out Out, err error) {
		o.Must(err)
		response, answered = out, true
	})
	o.Must(err)
	o.Until("the answer of "+service, func() bool { return answered })
	return response
}

// outcome is the response of std_srvs' Trigger and SetBool.
type outcome struct {
	Success bool
	Message string
}

func (o *Operator) command(service, typeName string, request any) {
	o.t.Helper()
	if r := Call[outcome](o, service, typeName, request); !r.Success {
		o.t.Fatalf("%s: %s", service, r.Message)
	}
}

// Trigger calls one of the executor's services, such as "pause", which must succeed.
func (o *Operator) Trigger(name string) {
	o.t.Helper()
	o.command("bt_executor/"+name, "std_srvs/srv/Trigger", nil)
}

// Ask calls one of the executor's services, whatever it answers.
func (o *Operator) Ask(name string) {
	o.t.Helper()
	Call[outcome](o, "bt_executor/"+name, "std_srvs/srv/Trigger", nil)
}

// StopSimbot presses or releases simbot's e-stop.
func (o *Operator) StopSimbot(pressed bool) {
	o.t.Helper()
	o.command("set_emergency_stop", "std_srvs/srv/SetBool", struct{ Data bool }{pressed})
}

// SetParam sets a parameter of a node to a number, which must succeed.
func (o *Operator) SetParam(node, name string, number float64) {
	o.t.Helper()
	type result struct {
		Successful bool
		Reason     string
	}
	request := ros.SetRequest(name, number)
	r := Call[struct{ Results []result }](o, node+"/set_parameters", "rcl_interfaces/srv/SetParameters", request)
	if len(r.Results) != 1 || !r.Results[0].Successful {
		o.t.Fatalf("setting %s: %+v", name, r.Results)
	}
}
