package btros_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btros"
	"github.com/btexec/btexec/pkg/cli"
	"github.com/btexec/btexec/pkg/script"
)

type (
	spinGoal     struct{ TargetYaw float64 }
	spinFeedback struct{ AngularDistanceTraveled float64 }
)

var turnType = &bt.Manifest{
	Tag:  "Turn",
	Kind: bt.KindAction,
	Ports: []bt.PortInfo{
		{Name: "angle", Type: bt.TypeFloat, Required: true},
		{Name: "turned", Type: bt.TypeFloat, Direction: bt.Out},
	},
	Traits: bt.Traits{Server: "spin"},
	Build: func(b *bt.Builder) (bt.Behavior, error) {
		angle, turned := b.Port("angle"), b.Port("turned")
		return btros.Action[spinGoal, struct{}, spinFeedback]{
			Name:     "spin",
			Type:     "nav2_msgs/action/Spin",
			Goal:     func() (spinGoal, error) { return spinGoal{TargetYaw: angle.Float()}, nil },
			Feedback: func(f spinFeedback) { turned.Set(script.Float(f.AngularDistanceTraveled)) },
		}.Build(b)
	},
}

var unlockType = &bt.Manifest{
	Tag:    "Unlock",
	Kind:   bt.KindAction,
	Traits: bt.Traits{Service: "unlock"},
	Build:  btros.Service[struct{}, struct{}]{Name: "unlock", Type: "std_srvs/srv/Trigger"}.Build,
}

type button struct{ Data bool }

var isClearType = &bt.Manifest{
	Tag:    "IsClear",
	Kind:   bt.KindCondition,
	Traits: bt.Traits{Topic: "emergency_stop"},
	Build: btros.Condition[button]{
		Topic:  "emergency_stop",
		Type:   "std_msgs/msg/Bool",
		MaxAge: 500 * time.Millisecond,
		All:    true,
		Holds:  func(b button) bool { return !b.Data },
	}.Build,
}

type battery struct{ Percentage, Temperature float64 }

var awaitChargeType = &bt.Manifest{
	Tag:  "AwaitCharge",
	Kind: bt.KindAction,
	Build: func(b *bt.Builder) (bt.Behavior, error) {
		newest, err1 := btros.Topic[battery]{Name: "battery_state", Type: "sensor_msgs/msg/BatteryState", MaxAge: 3 * time.Second}.Subscribe(b)
		say, err2 := btros.Publisher[struct{ Data string }]{Topic: "speech", Type: "std_msgs/msg/String"}.Advertise(b)
		fail := btros.Failer(b)
		return bt.TickFunc(func(*bt.Node) bt.Status {
			switch state := newest(); {
			case state.Temperature > 60:
				return fail("the battery is at %.0f °C", state.Temperature)
			case state.Percentage < 0.8:
				return bt.Running
			}
			say(struct{ Data string }{"charged"})
			return bt.Success
		}), errors.Join(err1, err2)
	},
}

var runProgramType = &bt.Manifest{
	Tag:   "RunProgram",
	Kind:  bt.KindAction,
	Ports: []bt.PortInfo{{Name: "program", Type: bt.TypeString, Required: true}},
	Build: func(b *bt.Builder) (bt.Behavior, error) {
		port := b.Port("program")
		return btros.Task{Start: func() func(context.Context) error {
			program := port.Text()
			return func(ctx context.Context) error { return exec.CommandContext(ctx, program).Run() }
		}}.Build(b)
	},
}

var app = cli.App{Nodes: []*bt.Manifest{turnType, unlockType, isClearType, awaitChargeType, runProgramType}}

// The leaves above, run through a scenario. A real binary passes the same App to cli.Main, with
// dds.Open as its Open.
func Example() {
	status := app.Execute(context.Background(), []string{"test", "testdata/mission.yaml"}, io.Discard, os.Stderr)
	fmt.Println("exit status", status)
	// Output: exit status 0
}
