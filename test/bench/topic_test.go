package bench

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	floodRate = 5000 // Hz
	floodType = "std_msgs/msg/Float64"
)

// floodRole publishes a new number below 1 at floodRate. It answers any command with the rate that
// it has reached since the command before.
var floodRole = actor.NodeRole("flood", func(node *ros.Node) (func(string), error) {
	publisher, err := node.Advertise("fast", floodType, ros.DefaultQoS)
	if err != nil {
		return nil, err
	}
	sent, since := 0, time.Now()
	node.Every(time.Second/floodRate, func() {
		must(publisher.Publish(struct{ Data float64 }{rand.Float64()}))
		sent++
	})
	return func(string) {
		fmt.Printf("rate %.0f\n", float64(sent)/time.Since(since).Seconds())
		sent, since = 0, time.Now()
	}, nil
})

// subscriberRole is the floor: it receives every message of floodRole and does nothing with it.
var subscriberRole = actor.NodeRole("subscriber", func(node *ros.Node) (func(string), error) {
	number, err := node.Types().Message(floodType)
	if err != nil {
		return nil, err
	}
	receiving := false
	_, err = node.Subscribe("fast", number, ros.DefaultQoS, func([]byte, ros.GUID) {
		if !receiving {
			fmt.Println("receiving")
		}
		receiving = true
	})
	return nil, err
})

// fastTopic measures the CPU that a condition takes when its topic is fast and its answer stays the same.
func fastTopic(b bench) {
	// cost runs one subscriber at a time, since several would take both cores.
	cost := func(ready string, start func(*wiretest.Net) *wiretest.Process) string {
		net := b.net()
		flood := net.StartRole(b, floodRole)
		defer flood.Kill()
		subscriber := start(net)
		defer subscriber.KillAll()
		subscriber.Expect(b, ready)
		rate := func() int {
			flood.Type(b, "rate")
			hertz, err := strconv.Atoi(flood.Expect(b, `rate (\d+)\n`)[1])
			must(err)
			return hertz
		}
		time.Sleep(settling)
		rate()
		text := fmt.Sprintf("%.1f%%", b.cpuPercent(subscriber)[0])
		if reached := rate(); reached < floodRate*95/100 {
			text += fmt.Sprintf(" (the publisher reached only %d Hz)", reached)
		}
		return text
	}

	mission := actor.Mission{
		Tree:   `<ReactiveSequence><Fast/><Sleep msec="1000000"/></ReactiveSequence>`,
		Leaves: "Fast: {topic: fast, type: " + floodType + ", max_age: 1s, succeed_if: msg.data < 2}",
		Params: withFlags(),
	}
	measured := cost("run 1 of .* started", func(net *wiretest.Net) *wiretest.Process { return mission.Start(b, net) })
	bare := cost("receiving", func(net *wiretest.Net) *wiretest.Process { return net.StartRole(b, subscriberRole) })
	onRclcpp := "did not run, for want of ROS 2"
	if program, built := rclcppProgram("subscriber"); built {
		onRclcpp = cost("receiving", func(net *wiretest.Net) *wiretest.Process { return net.Start(b, program) })
	}
	b.row("A condition on a 5 kHz topic, CPU of a core", measured, "a bare subscriber: "+bare+"; one on rclcpp: "+onRclcpp)
}
