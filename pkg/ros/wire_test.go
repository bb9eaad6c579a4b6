package ros_test

import (
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

func TestMain(m *testing.M) { wiretest.Main(m) }

// wired is two nodes on real DDS, spun by the test's goroutine.
type wired struct {
	t    *testing.T
	a, b *ros.Node
}

func onWire(t *testing.T, test func(*testing.T, wired)) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		node := func(name string) *ros.Node {
			return must(ros.NewNode(net.Open(t), ros.Options{Name: name, Types: types}))
		}
		w := wired{t, node("a"), node("b")}
		test(t, w)
		check(t, w.a.Close())
		check(t, w.b.Close())
	})
}

func (w wired) until(what string, done func() bool) {
	w.t.Helper()
	for deadline := w.a.Now().Add(time.Minute); !done(); w.a.Wait(w.a.Now().Add(time.Millisecond)) {
		if w.a.Now() > deadline {
			w.t.Fatalf("gave up waiting for %s", what)
		}
		w.b.Spin()
		w.a.Spin()
	}
}

func TestWireTopicsAndGraph(t *testing.T) {
	onWire(t, func(t *testing.T, w wired) {
		latched := must(w.b.Advertise("n", intType, ros.QoS{Latched: true, Depth: 9}))
		check(t, latched.Publish(number{1}))
		heard := map[int]int{}
		sub := must(ros.Listen(w.a, "n", intType, func(m number) { heard[m.Data]++ }))
		w.until("the latched message", func() bool { return heard[1] > 0 })

		sensor := must(w.b.Advertise("n", intType, ros.SensorQoS))
		w.until("the sensor", func() bool { return sub.Publishers() == 2 && sensor.Subscribers() > 0 && latched.Subscribers() == 3 })
		check(t, latched.Publish(number{2}))
		check(t, sensor.Publish(number{3}))
		check(t, latched.Publish(number{4}))
		w.until("every message", func() bool { return len(heard) == 4 && latched.Acknowledged() })
		w.a.Spin()
		equal(t, heard, map[int]int{1: 1, 2: 1, 3: 1, 4: 1})
		w.until("the node's name", func() bool { return w.a.Graph().NodeOf(sensor.GUID()) == "/b" })
	})
}

func TestWireFirstCallsAreAnswered(t *testing.T) {
	onWire(t, func(t *testing.T, w wired) {
		must(ros.Serve(w.b, "add", addType, add))
		for i := range int64(10) {
			c := must(w.a.Connect("add", addType))
			w.until("the server", c.Available)
			var got sum
			must(ros.Call(c, addends{i, 1}, time.Minute, func(out sum, _ error) { got = out }))
			w.until("the reply", func() bool { return got.Sum == i+1 && c.Acknowledged() })
			check(t, c.Close())
		}
	})
}

func TestWireGoalIsCancelled(t *testing.T) {
	onWire(t, func(t *testing.T, w wired) {
		server := must(rostest.NewServer(w.b, "grip", gripperType, rostest.Options{}))
		server.Plan = rostest.Plan{Feedback: grip{0.1}, FeedbackEvery: 10 * time.Millisecond}
		action, id := must(types.Action(gripperType)), ros.GoalID{1}
		var accepted, fed bool
		var status, result ros.GoalStatus
		c := must(actionclient.New(w.a, "grip", action, actionclient.Handlers{
			Goal:     func(_ ros.GUID, _ ros.GoalID, ok bool) { accepted = ok },
			Feedback: func(_ ros.GUID, of ros.GoalID, _ []byte) { fed = of == id },
			Status:   func(_ ros.GUID, goals []actionclient.GoalState) { status = goals[0].Status },
			Result:   func(_ ros.GUID, _ ros.GoalID, s ros.GoalStatus, _ []byte) { result = s },
		}))
		w.until("the server", c.Available)
		check(t, c.SendGoal(id, must(action.Goal.Marshal(nil, struct{ Command grip }{grip{0.25}}))))
		w.until("the goal", func() bool { return accepted && fed && status == ros.GoalExecuting })
		equal(t, server.Last().Goal.Get("command", "position").Float(), 0.25)
		check(t, c.GetResult(id))
		check(t, c.Cancel(id))
		w.until("the cancel", func() bool { return status == ros.GoalCanceled && result == ros.GoalCanceled })
	})
}
