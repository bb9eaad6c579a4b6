//go:build cgo && linux

package dds_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/dds"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// TestMain keeps the example on the loopback interface.
func TestMain(m *testing.M) { wiretest.Main(m) }

// A node on the real network that waits for one message, here its own.
func ExampleOpen() {
	transport, err := dds.Open("")
	if err != nil {
		panic(err)
	}
	defer transport.Close()
	node, err := ros.NewNode(transport, ros.Options{Name: "greeter", Types: rosmsg.Default()})
	if err != nil {
		panic(err)
	}
	defer node.Close()

	type text struct{ Data string }
	publisher, err := node.Advertise("greeting", "std_msgs/msg/String", ros.LatchedQoS)
	if err != nil {
		panic(err)
	}
	if err := publisher.Publish(text{"hello"}); err != nil {
		panic(err)
	}
	heard := ""
	if _, err := ros.Listen(node, "greeting", "std_msgs/msg/String", func(m text) { heard = m.Data }); err != nil {
		panic(err)
	}

	deadline := node.Now().Add(time.Minute)
	for node.Spin(); heard == "" && node.Now() < deadline; node.Spin() {
		node.Wait(deadline)
	}
	fmt.Println(heard)
	// Output: hello
}
