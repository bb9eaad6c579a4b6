package stress

import (
	"flag"
	"fmt"
	"syscall"
	"testing"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

var (
	starts = flag.Int("starts", 0, "how many times to start the executor behind a cable that loses packets")
	loss   = flag.Int("loss", 10, "the percentage of packets that it loses each way")
)

// buttonRole is a latched e-stop that never changes.
var buttonRole = actor.NodeRole("button", func(node *ros.Node) (func(string), error) {
	pressed := flag.Bool("pressed", false, "whether it is pressed")
	flag.Parse()
	stop, err := actor.NewEStop(node)
	if err != nil {
		return nil, err
	}
	fmt.Println("ready")
	return nil, stop.Set(*pressed)
})

// A released button and the server are heard at once, and the pressed button only as the cable allows.
func TestLossyStarts(t *testing.T) {
	if *starts == 0 {
		t.Skip("it runs with -starts, as in `make stress`")
	}
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		near, far := net.Hosts(t)
		near.Lose(t, *loss)
		far.Lose(t, *loss)
		server := actor.StartServer(t, near.Net)
		near.StartRole(t, buttonRole).Expect(t, "ready")
		far.StartRole(t, buttonRole, "-pressed").Expect(t, "ready")
		for range *starts {
			executor := actor.Mission{Tree: actor.GuardedDrive}.Start(t, near.Net)
			executor.Expect(t, "disagree|ended in FAILURE|sent goal")
			executor.Stop(syscall.SIGINT, wiretest.Patience)
		}
		// A button all of whose packets are lost cannot be known of. That takes two losses in a row
		// at one of a few steps, where a wait that is too short is outlasted by a single loss.
		moved, allowed := server.Update().Started, 1+*starts**loss**loss*4/10_000
		if t.Logf("%d of %d starts sent a goal", moved, *starts); moved > allowed {
			t.Errorf("want at most %d", allowed)
		}
	})
}
