package bench

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
)

// watchdogLatency times from a signal to the executor until the server says that the goal has ended.
func watchdogLatency(b bench) {
	for _, death := range []struct {
		what   string
		signal syscall.Signal
		limit  time.Duration
	}{{"SIGKILL to cancel", syscall.SIGKILL, time.Second}, {"SIGSTOP to cancel", syscall.SIGSTOP, 2 * time.Second}} {
		net := b.net()
		server := actor.StartServerCommand(b, net, *serverCommand)
		var took times
		for range max(*samples/50, 1) {
			executor := actor.Mission{Tree: "<Drive/>", Params: withFlags()}.Start(b, net)
			goal := server.Expect(b, `start (\w+)`)[1]
			time.Sleep(rand.N(500 * time.Millisecond))
			began := time.Now()
			executor.Signal(b, death.signal)
			server.Expect(b, "end "+goal+" .*canceled")
			took = append(took, time.Since(began))
			executor.Kill()
		}
		worst := took.percentile(100)
		b.row(death.what, fmt.Sprintf("p50 %s, worst %s of %d", short(took.p50()), short(worst), len(took)), "the promise: "+death.limit.String())
		server.Kill()
	}
}
