// Package stress holds the long tests of the no-orphan promise. `make test` runs them briefly;
// `make stress` and `make soak` run them in full.
package stress

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

var (
	halts         = flag.Int("halts", 60, "how many goals to halt")
	serverCommand = flag.String("server", "", "a shell command to use as the server; it prints what actor.Server reads")
)

func TestMain(m *testing.M) { wiretest.Main(m, actor.ServerRole, togglerRole, buttonRole) }

// togglerRole presses and releases the e-stop at random, from tens of microseconds to tens of
// milliseconds apart, so that halts fall before, during and after each step of the protocol. Any
// command leaves it pressed.
var togglerRole = actor.NodeRole("toggler", func(node *ros.Node) (func(string), error) {
	stop, err := actor.NewEStop(node)
	pressed := false
	var toggle func()
	set := func(to bool) {
		pressed = to
		if err := stop.Set(pressed); err != nil {
			panic(err)
		}
	}
	timer := node.After(0, func() { toggle() })
	toggle = func() {
		set(!pressed)
		timer = node.After(actor.Spread(30*time.Millisecond), toggle)
	}
	return func(string) {
		timer.Stop()
		set(true)
		fmt.Println("pressed")
	}, err
})

func TestHalts(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) { haltAtRandom(t, net, net) })
}

func TestLossyHalts(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a, b := net.Hosts(t)
		a.Lose(t, 10)
		b.Lose(t, 10)
		haltAtRandom(t, a.Net, b.Net)
		lost, sent := a.Lost(t)+b.Lost(t), a.Sent(t)+b.Sent(t)
		if t.Logf("%d of %d packets lost", lost, sent); lost < sent/20 {
			t.Error("the cable was too good")
		}
	})
}

// haltAtRandom judges by the server's own account. Its goals never end by themselves, so one that
// the executor lost track of is still live at the end.
func haltAtRandom(t *testing.T, here, there *wiretest.Net) {
	server := actor.StartServerCommand(t, there, *serverCommand, "-jitter", "5ms")
	executor := actor.Mission{Tree: actor.GuardedDrive, Params: actor.Restarting}.Start(t, here)
	toggler := here.StartRole(t, togglerRole)
	began := time.Now()
	for server.Started < *halts {
		before := server.Started
		wiretest.Eventually(t, "another goal", func() bool { return server.Update().Started > before })
	}
	toggler.Type(t, "press")
	toggler.Expect(t, "pressed")

	// The executor stays up, so that its shutdown cannot tidy away what a halt missed.
	for before := -1; server.Update().Started != before; time.Sleep(time.Second) {
		wiretest.Eventually(t, "every goal to end", func() bool { return len(server.Update().Live) == 0 })
		before = server.Started
	}
	t.Logf("%d goals halted in %v, %d of them before acceptance: %d orphans, %d started beside another",
		server.Started, time.Since(began).Round(time.Second), server.Early, len(server.Live), server.Overlaps)
	if server.Overlaps > 0 || executor.Exited() || server.Exited() {
		t.Errorf("%d overlaps; executor ended: %v; server ended: %v", server.Overlaps, executor.Exited(), server.Exited())
	}
}
