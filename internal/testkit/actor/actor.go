// Package actor has the processes and nodes that the end-to-end, stress and speed tests put
// around a btexec process.
//
//	actor.go      nodes in processes of their own, and the clock that they share
//	server.go     an action server that reports every goal
//	operator.go   a node in the test's process that presses the e-stop and calls services
//	executor.go   starting btexec
//	usage.go      the CPU and memory that a process uses
package actor

import (
	"bufio"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/dds"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// Now reads a monotonic clock that is the same in every process.
func Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // fails only for an unknown clock
	return time.Duration(now.Nano())
}

// NodeRole is a process with one node, which start sets up. The function that start returns, if
// any, is called on the node's goroutine with each line of standard input.
func NodeRole(name string, start func(*ros.Node) (command func(string), err error)) wiretest.Role {
	return wiretest.Role{Name: name, Main: func() error {
		transport, err := dds.Open("")
		if err != nil {
			return err
		}
		node, err := newNode(transport, name)
		if err != nil {
			return err
		}
		command, err := start(node)
		if err != nil {
			return err
		}
		lines := make(chan string, 1)
		go func() {
			for input := bufio.NewScanner(os.Stdin); input.Scan(); node.Wake() {
				lines <- input.Text()
			}
		}()
		for {
			select {
			case line := <-lines:
				command(line)
			default:
				node.Spin()
				node.Wait(ros.Never)
			}
		}
	}}
}

func newNode(transport ros.Transport, name string) (*ros.Node, error) {
	return ros.NewNode(transport, ros.Options{Name: name, Types: rosmsg.Default(), Minimal: true, Distro: os.Getenv("ROS_DISTRO")})
}
