package discovery_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/btexec/btexec/internal/runtime/discovery"
	"github.com/btexec/btexec/pkg/ros"
)

func TestAParticipantThatHasAnsweredIsWaitedFor(t *testing.T) {
	for name, c := range map[string]struct{ accountedAfter, want time.Duration }{
		"it shows its writers at once": {0, 700 * time.Millisecond},
		"it shows them late":           {7*time.Second - time.Millisecond, 7 * time.Second},
		"it never does":                {time.Hour, 10700 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began, peer, woken := time.Now(), ros.Prefix{1}, make(chan struct{})
				wait := discovery.Start(discovery.Usual, func() { woken <- struct{}{} })
				for ended := false; !ended; ended = wait.Ends() {
					<-woken
					if time.Since(began) >= c.accountedAfter {
						wait.Accounted(peer)
					}
					wait.ParticipantFound(peer) // each of its packets may say so again
				}
				if took := time.Since(began); took != c.want {
					t.Errorf("the wait took %v, want %v", took, c.want)
				}
				time.Sleep(time.Second) // for the wait's goroutine to end
			})
		})
	}
}
