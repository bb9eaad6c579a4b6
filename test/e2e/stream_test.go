package e2e

import (
	"syscall"
	"testing"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

func TestAStreamIsStoppedHoweverTheExecutorEnds(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			each(t, func(t *testing.T, net *wiretest.Net) {
				base, speed := actor.NewObserver(t, net), -1.0
				_, err := ros.Listen(base.Node, "robot/cmd_vel", "geometry_msgs/msg/Twist", func(v script.Value) {
					speed = v.Get("linear").Get("x").Float()
				})
				base.Must(err)
				args := append(actor.Creeping.Args(t), "-r", "cmd_vel:=robot/cmd_vel")
				executor := net.Start(t, wiretest.Build(t, "cmd/btexec"), args...)
				base.Until("the stream", func() bool { return speed == 0.1 })
				watchdog := watchdogOf(t, executor, 0)

				executor.Signal(t, signal)
				base.Until("the stop message", func() bool { return speed == 0 })
				executor.Kill()
				expectGone(t, watchdog)
			})
		})
	}
}
