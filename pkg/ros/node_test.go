package ros_test

import (
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

func TestTimers(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n := w.node("n")
	var at []float64
	note := func() { at = append(at, n.Now().Sub(0).Seconds()) }
	n.After(1500*time.Millisecond, note)
	n.After(time.Second, note).Stop()
	every := n.Every(time.Second, note)
	w.RunFor(2 * time.Second)
	process(n).Stall(2500 * time.Millisecond)
	w.RunFor(3 * time.Second)
	every.Stop()
	w.settle()
	equal(t, at, []float64{1, 1.5, 2, 4.5, 5})
	equal(t, n.Deadline(), ros.Never)
}

func TestSpinIsBounded(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n := must(ros.NewNode(w.Join(), ros.Options{Name: "n", Types: types}))
	heard := 0
	must(n.Subscribe("n", must(types.Message(intType)), ros.QoS{Depth: 5000}, func([]byte, ros.GUID) { heard++ }))
	pub := must(n.Advertise("n", intType, ros.DefaultQoS))
	for range 1500 {
		check(t, pub.Publish(nil))
	}
	w.settle()
	equal(t, []bool{n.Spin(), n.Spin()}, []bool{false, true})
	equal(t, heard, 1500)
}

func TestSimTime(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n := w.node("n")
	pub := must(w.node("gazebo").Advertise("/clock", "rosgraph_msgs/msg/Clock", ros.DefaultQoS))
	publish := func(now time.Duration) {
		check(t, pub.Publish(struct{ Clock ros.Stamp }{ros.StampOf(ros.Time(now))}))
		w.settle()
	}
	publish(time.Second)
	equal(t, n.Elapsed(), ros.Elapsed(w.Now()))
	equal(t, n.Time(), ros.Time(n.Transport().Wall().UnixNano()))

	check(t, n.Params().Set(ros.Setting{Name: "use_sim_time", Value: true}))
	w.settle()
	equal(t, []any{n.TimeKnown(), n.TimeJumps()}, []any{false, 1})
	publish(90500 * time.Millisecond)
	equal(t, []any{n.TimeKnown(), n.Time().Seconds(), n.Elapsed().Sub(0).Seconds(), n.TimeJumps()}, []any{true, 90.5, 90.5, 1})
	publish(0)
	equal(t, n.TimeJumps(), 2)

	check(t, n.Params().Set(ros.Setting{Name: "use_sim_time", Value: false}))
	w.settle()
	equal(t, []any{n.Elapsed(), n.TimeJumps(), pub.Subscribers()}, []any{ros.Elapsed(w.Now()), 3, 0})
}

func TestGraph(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n, other := w.node("n"), w.node("other", "-r", "__ns:=/r1")
	pub := must(other.Advertise("x", intType, ros.DefaultQoS))
	must(ros.Listen(n, "/r1/x", "std_msgs/msg/Bool", func(struct{}) {}))
	w.settle()
	graph := n.Graph()
	equal(t, graph.Nodes(), []string{"/n", "/r1/other"})
	equal(t, graph.NodeOf(pub.GUID()), "/r1/other")
	equal(t, graph.Publishers("/r1/x")[0], graph.Peer(pub.GUID()))
	equal(t, graph.Topics()[1:3], []ros.TopicInfo{
		{Name: "/r1/x", Type: "std_msgs/msg/Bool", Subscribers: 1}, {Name: "/r1/x", Type: intType, Publishers: 1},
	})
	equal(t, graph.Peer(pub.GUID()).UserData, "typehash="+pub.Type().Hash()+";")

	version := graph.Version()
	check(t, other.Close())
	w.settle()
	equal(t, graph.Nodes(), []string{"/n"})
	equal(t, graph.Peer(pub.GUID()), nil)
	equal(t, graph.Version() > version, true)
}

// Every reader of a node with one of everything gets the same bytes from a peer.
func FuzzPayloads(f *testing.F) {
	f.Add(true, []byte{0, 1, 0, 0, 1})
	f.Add(false, append([]byte{0, 1, 0, 0}, make([]byte, 96)...))
	f.Add(false, append([]byte{0, 1, 0, 0}, "0123456789abcdef\xff\xff\xff\x7f"...))
	f.Fuzz(func(t *testing.T, cyclone bool, payload []byte) {
		w := newWorld(t, memnet.Options{})
		if cyclone {
			w.Vendor = ros.CycloneDDS
		}
		n := w.node("n", "-p", "use_sim_time:=true")
		action := must(types.Action(gripperType))
		must(actionserver.New(n, "grip", action, actionserver.Handlers{Goal: (*actionserver.ServerGoal).Accept}))
		must(actionclient.New(n, "grip", action, actionclient.Handlers{}))
		must(n.NewLifecycle(func(_ ros.LifecycleState, done func(error)) { done(nil) }))
		must(ros.Serve(n, "add", addType, add))
		peer := w.Join()
		w.settle()
		for ev := new(ros.Event); peer.Next(ev); {
			if ev.Kind == ros.ReaderFound {
				must(must(peer.NewWriter(ev.Endpoint)).Write(payload, ros.SampleID{}))
			}
		}
		w.settle()
		n.Graph().Nodes()
		equal(t, call[sum](w, n, "add", addType, addends{1, 2}).Sum, 3)
	})
}
