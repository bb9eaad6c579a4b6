package bench

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// The leaf Dense reads the field that follows a cloud's points.
const (
	cloudType = "sensor_msgs/msg/PointCloud2"
	denseLeaf = "Dense: {topic: cloud, type: " + cloudType + ", max_age: 10s, succeed_if: msg.is_dense}"
)

func cloud(types *rosmsg.Registry, points int) []byte {
	t, err := types.Message(cloudType)
	must(err)
	payload, err := t.Marshal(nil, struct {
		Data    []byte
		IsDense bool
	}{make([]byte, points), true})
	must(err)
	return payload
}

// oneField times the turn of the loop that takes a waiting cloud and evaluates Dense on it.
func oneField(b bench) {
	net := b.net()
	operator := actor.NewOperator(b, net)
	publisher, err := operator.Advertise("cloud", cloudType, ros.DefaultQoS)
	operator.Must(err)
	mission := actor.Mission{Tree: `<ReactiveSequence><Dense/><Sleep msec="1000000"/></ReactiveSequence>`, Leaves: denseLeaf}
	args, files, err := ros.ParseArgs(mission.Args(b))
	operator.Must(err)
	args.Set(ros.Setting{Name: "tree_file", Value: files[1]})
	args.Set(ros.Setting{Name: "leaves_files", Value: files[3:]})
	transport := net.Open(b)
	e, err := executor.New(transport, executor.Options{Args: args})
	operator.Must(err)
	defer e.Close()

	payloads := [2][]byte{cloud(operator.Types(), 50), cloud(operator.Types(), 1<<20)}
	operator.Until("the run", func() bool {
		operator.Must(publisher.Write(payloads[0]))
		e.Turn()
		return e.State() == executor.Running
	})
	// Moving a megabyte empties the caches. So each round moves one cloud of each size, and only
	// which of them the executor reads differs.
	aside, err := operator.Advertise("aside", cloudType, ros.DefaultQoS)
	operator.Must(err)
	_, err = operator.Subscribe("aside", aside.Type(), ros.DefaultQoS, func([]byte, ros.GUID) {})
	operator.Must(err)
	var took [2]times
	for i := range *samples / 2 {
		operator.Must(aside.Write(payloads[1-i%2]))
		operator.Must(publisher.Write(payloads[i%2]))
		operator.Pass(3 * time.Millisecond)
		began := time.Now()
		e.Turn()
		took[i%2] = append(took[i%2], time.Since(began))
	}
	small, large := took[0].p50(), took[1].p50()
	b.row("A condition on one field of 1 MB", short(large), "of 100 bytes: "+short(small))
}

func missionCost(b bench) {
	net := b.net()
	actor.StartSimbot(b, net)
	executor := actor.StartReference(b, net, withFlags("on_finish:=repeat")...)
	executor.Expect(b, "sent goal")
	length := *window
	before := actor.UsageOf(b, executor)
	_, floor := sleepLoop(time.Second/50, length)
	after := actor.UsageOf(b, executor)
	percent := 100 * float64(after.CPU-before.CPU) / float64(length)
	b.row("The reference mission at 50 Hz", fmt.Sprintf("%.2f%% of a core, %.0f MB", percent, after.ResidentMB),
		fmt.Sprintf("a sleep loop: %.2f%%", 100*float64(floor)/float64(length)))
}

func startup(b bench) {
	mission := actor.Mission{Tree: actor.GuardedDrive, Params: withFlags()}
	var took [2]times
	for i := range 20 {
		net := b.net()
		server, operator := actor.StartServer(b, net), actor.NewOperator(b, net)
		operator.Stop(false)
		began := actor.Now()
		var p *wiretest.Process
		if i%2 == 0 {
			p = mission.Start(b, net)
		} else {
			p = net.StartRole(b, relayRole)
		}
		took[i%2] = append(took[i%2], server.Await(b, "start").At-began)
		p.KillAll()
		server.Kill()
		operator.Must(operator.Transport().Close())
	}
	describe := func(t times) string { return "p50 " + short(t.p50()) + ", worst " + short(t.percentile(100)) }
	b.row("Start-up to first goal", describe(took[0]), "a bare relay: "+describe(took[1]))
}

func parameterChange(b bench) {
	net := b.net()
	server, operator := actor.StartServer(b, net), actor.NewOperator(b, net)
	operator.Stop(false)
	actor.Mission{Tree: actor.GuardedDrive, Params: withFlags()}.Start(b, net)
	server.Await(b, "start")
	var took [2]times
	for i := range *samples {
		began := time.Now()
		if i%2 == 0 {
			operator.SetParam("bt_executor", "tick_rate", 50+float64(i%4))
		} else {
			actor.Call[struct{}](operator, "bt_executor/get_parameters", "rcl_interfaces/srv/GetParameters", nil)
		}
		took[i%2] = append(took[i%2], time.Since(began))
		operator.Pass(time.Millisecond)
	}
	b.row("A parameter change, round trip", took[0].String(), "an empty call: "+took[1].String())
}
