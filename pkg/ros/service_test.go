package ros_test

import (
	"errors"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

const addType = "example_interfaces/srv/AddTwoInts"

type (
	addends struct{ A, B int64 }
	sum     struct{ Sum int64 }
)

func add(in addends) sum { return sum{in.A + in.B} }

func TestEachClientGetsItsOwnReplies(t *testing.T) {
	eachVendor(t, func(t *testing.T, w *world) {
		server := w.node("server")
		must(ros.ServeLater(server, "add", addType, func(in addends, reply func(sum)) {
			server.After(time.Duration(100-in.A)*time.Millisecond, func() { reply(add(in)) })
		}))
		n := w.node("client")
		clients := []*ros.Client{must(n.Connect("add", addType)), must(n.Connect("add", addType))}
		w.settle()
		answered := 0
		for i := range int64(20) {
			must(ros.Call(clients[i%2], addends{i, 1000}, time.Second, func(out sum, err error) {
				check(t, err)
				equal(t, out.Sum, i+1000)
				answered++
			}))
		}
		w.RunFor(time.Minute)
		equal(t, answered, 20)
	})
}

func TestFirstCallSurvivesSlowDiscovery(t *testing.T) {
	eachVendor(t, func(t *testing.T, w *world) {
		w.Discovery = 2 * time.Second
		must(ros.Serve(w.node("server"), "add", addType, add))
		n := w.node("client")
		for i := range int64(50) {
			equal(t, call[sum](w, n, "add", addType, addends{i, 1}).Sum, i+1)
		}
	})
}

func TestTimeoutAbandonAndDeath(t *testing.T) {
	eachVendor(t, func(t *testing.T, w *world) {
		server := w.node("server")
		must(ros.Serve(server, "add", addType, add))
		c := must(w.node("client").Connect("add", addType))
		w.settle()
		c.Abandon(must(ros.Call(c, nil, time.Second, func(sum, error) { t.Error("an abandoned call was answered") })))
		w.settle()
		equal(t, c.Acknowledged(), true)

		process(server).Crash()
		start, ended := w.Now(), ros.Monotonic(0)
		must(ros.Call(c, nil, 3*time.Second, func(_ sum, err error) {
			equal(t, errors.Is(err, ros.ErrTimeout), true)
			ended = w.Now()
		}))
		w.RunFor(5 * time.Second)
		equal(t, ended.Sub(start), 3*time.Second)
		equal(t, []bool{c.Available(), c.Acknowledged()}, []bool{true, false})
		w.RunFor(time.Minute)
		wantError(t, c.WhyNot(), "no server for /add")
	})
}

func TestOtherVendorIsNeverCalledOrServed(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	c := must(w.node("client").Connect("add", addType))
	must(ros.Serve(w.node("near"), "add", addType, add))
	w.Vendor = ros.CycloneDDS
	far := w.node("far")
	service := must(ros.Serve(far, "add", addType, func(in addends) sum {
		t.Errorf("served %v", in)
		return sum{}
	}))
	w.settle()
	wantError(t, c.WhyNot(), "the server of /add (node /far) uses rmw_cyclonedds_cpp")
	_, err := ros.Call(c, nil, time.Second, func(sum, error) {})
	wantError(t, err, "RMW_IMPLEMENTATION=rmw_cyclonedds_cpp")

	stock := must(w.JoinAs(ros.FastDDS).NewWriter(ros.Endpoint{Topic: "rq/addRequest", Type: must(types.Service(addType)).Request.DDSName()}))
	w.settle()
	must(stock.Write(append([]byte{0, 1, 0, 0}, make([]byte, 32)...), ros.SampleID{}))
	w.settle()
	w.wantLog("a client of /add uses rmw_fastrtps_cpp")

	check(t, service.Close())
	w.settle()
	check(t, c.WhyNot())
}

func TestServerOfAnotherTypeIsNamed(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	must(ros.Serve(w.node("server"), "add", "std_srvs/srv/Trigger", func(struct{}) any { return nil }))
	c := must(w.node("client").Connect("add", addType))
	w.settle()
	wantError(t, c.WhyNot(), "has type std_srvs/srv/Trigger_Request, not example_interfaces/srv/AddTwoInts_Request")
}

func TestCallingAllocatesNothing(t *testing.T) {
	eachVendor(t, func(t *testing.T, w *world) {
		typ := must(types.Service(addType))
		response := must(typ.Response.Marshal(nil, sum{3}))
		must(w.node("server").NewService("add", typ, func(_ []byte, from ros.Request) { check(t, from.Write(response)) }))
		c := must(w.node("client").NewClient("add", typ))
		w.settle()
		request, answered := must(typ.Request.Marshal(nil, addends{1, 2})), 0
		done := func(r ros.Reply) { answered += len(r.Payload) / len(response) }
		equal(t, testing.AllocsPerRun(100, func() {
			must(c.Call(request, time.Second, done))
			w.settle()
		}), 0)
		equal(t, answered, 101)
	})
}
