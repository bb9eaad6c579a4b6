package bt_test

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/script"
)

// drive is an asynchronous action that takes two ticks.
type drive struct{}

func (drive) Tick(n *bt.Node) bt.Status {
	if n.Status() != bt.Running {
		fmt.Println(n.Name(), "starts")
		return bt.Running
	}
	return bt.Success
}

func (drive) Halt(n *bt.Node) { fmt.Println(n.Name(), "is halted") }

// A reactive guard on top, and memory below.
func Example() {
	safe := true
	tree, err := bt.Build(bt.ReactiveSequence(
		bt.Condition("IsSafe", func() bool { return safe }),
		bt.SequenceWithMemory(bt.Action("ToPickup", drive{}), bt.Action("ToDropoff", drive{})),
	))
	if err != nil {
		panic(err)
	}
	start := time.Now()
	for _, safe = range []bool{true, true, false} {
		fmt.Println(tree.Tick(time.Since(start)))
	}
	// Output:
	// ToPickup starts
	// RUNNING <nil>
	// ToDropoff starts
	// RUNNING <nil>
	// ToDropoff is halted
	// FAILURE <nil>
}

var scaleType = &bt.Manifest{
	Tag:  "Scale",
	Kind: bt.KindAction,
	Ports: []bt.PortInfo{
		{Name: "value", Type: bt.TypeFloat, Required: true},
		{Name: "factor", Type: bt.TypeFloat, Default: "2"},
		{Name: "result", Type: bt.TypeFloat, Direction: bt.Out},
	},
	Traits: bt.Traits{Instant: true},
	Build: func(b *bt.Builder) (bt.Behavior, error) {
		value, factor, result := b.Port("value"), b.Port("factor"), b.Port("result")
		return bt.TickFunc(func(*bt.Node) bt.Status {
			result.Set(script.Float(value.Float() * factor.Float()))
			return bt.Success
		}), nil
	},
}

// A leaf with ports, used from XML.
func ExampleManifest() {
	nodes := bt.NewRegistry()
	if err := nodes.Register(scaleType); err != nil {
		panic(err)
	}
	file, err := btxml.Parse("tree.xml", `<Scale value="{speed}" result="{limit}"/>`, btxml.Options{Nodes: nodes})
	if err != nil {
		panic(err)
	}
	tree, err := file.Build("")
	if err != nil {
		panic(err)
	}
	fmt.Println(tree.Tick(0))
	tree.Blackboard().Set("speed", script.Float(0.75))
	fmt.Println(tree.Tick(0))
	fmt.Println(tree.Blackboard().Get("limit"))
	// Output:
	// FAILURE tree.xml:1: Scale: port value={speed} has no value
	// SUCCESS <nil>
	// 1.5
}

// cooldown fails at once for a second after its child has failed.
type cooldown struct{ timer bt.Timer }

func (c *cooldown) Tick(n *bt.Node) bt.Status {
	if c.timer.Pending() {
		return bt.Failure
	}
	status := n.Child(0).Tick()
	if status == bt.Failure {
		c.timer.Start(time.Second)
	}
	return status
}

var cooldownType = &bt.Manifest{
	Tag:    "Cooldown",
	Kind:   bt.KindDecorator,
	Traits: bt.Traits{Declared: true},
	Build: func(b *bt.Builder) (bt.Behavior, error) {
		c := new(cooldown)
		b.Keep(&c.timer)
		return c, nil
	},
}

// A decorator with state.
func ExampleBuilder_Keep() {
	tries := 0
	tree, err := bt.Build(cooldownType.New(bt.Condition("Try", func() bool { tries++; return tries > 1 })))
	if err != nil {
		panic(err)
	}
	for now := time.Duration(0); now <= time.Second; now += time.Second / 2 {
		status, _ := tree.Tick(now)
		fmt.Println(now, status, tries)
	}
	// Output:
	// 0s FAILURE 1
	// 500ms FAILURE 1
	// 1s SUCCESS 2
}

// Why a leaf was halted.
func ExampleTree_Record() {
	tree, err := bt.Build(bt.New("Timeout", bt.Action("Drive", drive{})).With("msec", "500"))
	if err != nil {
		panic(err)
	}
	tree.Record(nil)
	for _, now := range []time.Duration{0, time.Second} {
		if _, err := tree.Tick(now); err != nil {
			panic(err)
		}
	}
	for _, e := range tree.Events() {
		if e.Halted() {
			fmt.Println("because of", e.Cause.Name())
		}
	}
	// Output:
	// Drive starts
	// Drive is halted
	// because of Timeout
}
