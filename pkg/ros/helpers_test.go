package ros_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

var types = rosmsg.NewRegistry("humble")

// A world is a virtual network whose nodes share one log.
type world struct {
	*memnet.Network
	t    *testing.T
	log  *zap.Logger
	logs *observer.ObservedLogs
}

func newWorld(t *testing.T, opts memnet.Options) *world {
	core, logs := observer.New(zap.DebugLevel)
	return &world{Network: memnet.New(opts), t: t, log: zap.New(core), logs: logs}
}

func eachVendor(t *testing.T, test func(*testing.T, *world)) {
	for _, vendor := range []ros.Vendor{ros.FastDDS, ros.CycloneDDS} {
		t.Run(vendor.RMW(), func(t *testing.T) { test(t, newWorld(t, memnet.Options{Vendor: vendor})) })
	}
}

func (w *world) node(name string, rosArgs ...string) *ros.Node {
	w.t.Helper()
	args, _, err := ros.ParseArgs(append([]string{"--ros-args"}, rosArgs...))
	check(w.t, err)
	node, _, err := w.NewNode(ros.Options{Name: name, Args: args, Types: types, Log: w.log})
	check(w.t, err)
	return node
}

func (w *world) settle() { w.RunFor(time.Second) }

func (w *world) wantLog(text string) {
	w.t.Helper()
	if w.logs.FilterMessageSnippet(text).Len() == 0 {
		w.t.Errorf("no log line has %q: %v", text, w.logs.All())
	}
}

func process(n *ros.Node) *memnet.Participant { return n.Transport().(*memnet.Participant) }

// call makes one call from a new client.
func call[Out any](w *world, from *ros.Node, service, typeName string, request any) (out Out) {
	w.t.Helper()
	client := must(from.Connect(service, typeName))
	defer client.Close()
	if !w.RunUntil(time.Minute, client.Available) {
		w.t.Fatal(client.WhyNot())
	}
	done := false
	must(ros.Call(client, request, time.Minute, func(response Out, err error) {
		check(w.t, err)
		out, done = response, true
	}))
	w.RunUntil(time.Hour, func() bool { return done })
	return out
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(ros.Peer{})); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
