package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

func TestAKilledServerIsNoticedAndItsSuccessorUsed(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, operator := actor.StartServer(t, net), actor.NewOperator(t, net)
		operator.Stop(false)
		executor := actor.Mission{Tree: actor.GuardedDrive, Params: actor.Restarting}.Start(t, net)
		server.Await(t, "start")
		time.Sleep(3500 * time.Millisecond) // a healthy goal may be quiet for longer than server_timeout
		if strings.Contains(executor.Output(), "FAILURE") {
			t.Fatal("a healthy goal failed")
		}

		server.Kill()
		killed := time.Now()
		executor.Expect(t, "ended in FAILURE: .*gone or has stopped answering")
		// The bound leaves a loaded machine room, and still rules out the shortest DDS lease.
		took := time.Since(killed)
		t.Logf("noticed after %v", took)
		if took > 6*time.Second {
			t.Error("that is far beyond server_timeout")
		}

		// The dead server is still matched, and must not hide the new one or its cancels.
		successor := actor.StartServer(t, net)
		goal := successor.Await(t, "start")
		operator.Stop(true)
		expectCanceled(t, successor, goal)
	})
}

func TestALateServerIsWaitedFor(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		drive.Start(t, net).Expect(t, "waiting to start: .*/"+actor.Action)
		actor.StartServer(t, net).Await(t, "start")
	})
}

func TestAServerOfTheOtherVendorIsNeverCalled(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		net.NeedDDS(t)
		other := map[ros.Vendor]ros.Vendor{ros.FastDDS: ros.CycloneDDS, ros.CycloneDDS: ros.FastDDS}[net.Vendor]
		server := actor.StartServer(t, net.On(t, other))
		executor := actor.Mission{Tree: "<Drive/>", Params: []string{"on_finish:=retry", "startup_timeout:=0"}}.Start(t, net)
		executor.Expect(t, "ended in FAILURE: .*RMW_IMPLEMENTATION="+other.RMW())
		expectNoGoal(t, server)
	})
}
