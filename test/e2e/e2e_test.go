// Package e2e runs the btexec binary against other processes, on the real wire of each middleware.
package e2e

import (
	"flag"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // a default: most of a test's time is waiting
	wiretest.Main(m, actor.ServerRole, customRole)
}

// each runs a test on both middlewares, beside the other tests.
func each(t *testing.T, test func(*testing.T, *wiretest.Net)) {
	t.Parallel()
	wiretest.Each(t, test)
}

// slowStop are the flags of a server whose goals take stopping to stop.
var slowStop = []string{"-stop-after", stopping.String()}

const stopping = 200 * time.Millisecond

var drive = actor.Mission{Tree: "<Drive/>"}

// expectCanceled returns when the server was first asked to cancel the goal.
func expectCanceled(t *testing.T, server *actor.Server, goal actor.Report) time.Duration {
	t.Helper()
	asked := server.Await(t, "cancel "+goal.ID)
	if end := server.Await(t, "end "+goal.ID); end.Status != "canceled" {
		t.Errorf("goal %s ended as %s, want canceled", goal.ID, end.Status)
	}
	return asked.At
}

func expectExit(t *testing.T, p *wiretest.Process, want int) {
	t.Helper()
	if got := p.Wait(t); got != want {
		t.Errorf("exit status %d, want %d", got, want)
	}
}

func expectNoGoal(t *testing.T, server *actor.Server) {
	t.Helper()
	if server.Update().Started > 0 {
		t.Error("the server got a goal")
	}
}
