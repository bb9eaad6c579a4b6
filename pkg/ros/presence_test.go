package ros_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

func TestGoneSaysHowAPublisherLeft(t *testing.T) {
	for name, c := range map[string]struct {
		leave func(*ros.Node, *ros.Publisher)
		clean bool
	}{
		"withdrawn": {func(_ *ros.Node, p *ros.Publisher) { _ = p.Close() }, true},
		"exited":    {func(n *ros.Node, _ *ros.Publisher) { _ = process(n).Close() }, true},
		"killed":    {func(n *ros.Node, _ *ros.Publisher) { process(n).Crash() }, false},
		"frozen":    {func(n *ros.Node, _ *ros.Publisher) { process(n).Freeze(time.Hour) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(10) {
				w := newWorld(t, memnet.Options{Seed: seed, Jitter: 5 * time.Millisecond})
				n, button := w.node("n"), w.node("button")
				pub := must(button.Advertise("x", intType, ros.DefaultQoS))
				var seen []string
				sub := must(n.Follow("x", pub.Type(), 10, func([]byte, ros.GUID) { seen = append(seen, "message") }))
				sub.Gone = func(g ros.GUID, clean bool) { seen = append(seen, fmt.Sprint(n.Graph().NodeOf(g), " ", clean)) }
				w.settle()
				check(t, pub.Publish(nil))
				c.leave(button, pub)
				w.RunFor(time.Minute)
				equal(t, seen, []string{"message", fmt.Sprint("/button ", c.clean)})
			}
		})
	}
}

func TestDiscoveringLastsUntilWhatWasThereIsKnown(t *testing.T) {
	for seed := range uint64(10) {
		w := newWorld(t, memnet.Options{Seed: seed, Discovery: 300 * time.Millisecond})
		for range 3 {
			must(w.node("button").Advertise("x", intType, ros.DefaultQoS))
		}
		n := w.node("n")
		equal(t, n.Discovering(), true)
		equal(t, w.RunUntil(301*time.Millisecond, func() bool { return !n.Discovering() }), true)
		equal(t, len(n.Graph().Publishers("/x")), 3)
	}
}

func TestANodesNameChangesTheGraphsVersion(t *testing.T) {
	w := newWorld(t, memnet.Options{Fault: func(memnet.Sample) (time.Duration, bool) { return 5 * time.Second, false }})
	graph := w.node("n").Graph()
	pub := must(w.node("button").Advertise("x", intType, ros.DefaultQoS))
	w.settle()
	version := graph.Version()
	equal(t, graph.NodeOf(pub.GUID()), "")
	w.RunFor(5 * time.Second)
	equal(t, []any{graph.NodeOf(pub.GUID()), graph.Version() != version}, []any{"/button", true})
}

func TestTimeIsUnknownOnceTheClockHasLeft(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n := w.node("n", "-p", "use_sim_time:=true")
	var clocks []*ros.Publisher
	for range 3 {
		clocks = append(clocks, must(w.node("gazebo").Advertise("/clock", "rosgraph_msgs/msg/Clock", ros.DefaultQoS)))
	}
	w.settle()
	after := func(err error, known bool) {
		t.Helper()
		check(t, err)
		w.settle()
		equal(t, n.TimeKnown(), known)
	}
	after(clocks[0].Publish(nil), true)
	after(clocks[1].Publish(nil), true)
	after(clocks[0].Close(), true)
	after(clocks[1].Close(), false)
	after(clocks[2].Publish(nil), true)
}

func TestAConnectedPublisherReachesEverySubscriber(t *testing.T) {
	for seed := range uint64(10) {
		w := newWorld(t, memnet.Options{Seed: seed, Discovery: 300 * time.Millisecond})
		heard := 0
		for _, qos := range []ros.QoS{ros.DefaultQoS, ros.SensorQoS, ros.LatchedQoS} {
			must(w.node("listener").Subscribe("x", must(types.Message(intType)), qos, func([]byte, ros.GUID) { heard++ }))
		}
		n := w.node("n")
		w.RunUntil(time.Second, func() bool { return !n.Discovering() })
		pub := must(n.Advertise("x", intType, ros.DefaultQoS))
		equal(t, pub.Connected(), false)
		equal(t, w.RunUntil(time.Second, pub.Connected), true)
		check(t, pub.Publish(nil))
		w.settle()
		equal(t, heard, 2) // the latched subscriber cannot hear a volatile publisher
	}
}

func TestWakeFromAnotherGoroutineGivesATurn(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n, turns := w.node("n"), 0
	w.settle()
	woken := make(chan struct{})
	process(n).Drive(func() ros.Monotonic {
		turns++
		if turns == 1 {
			go func() {
				n.Wake()
				close(woken)
			}()
			<-woken
		}
		return ros.Never
	})
	w.settle()
	equal(t, []any{n.Virtual(), turns}, []any{true, 2})
}
