package ros_test

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A node that offers a service and calls it. On a robot, the transport comes from dds.Open.
func Example() {
	transport := memnet.New(memnet.Options{}).Join()
	node, err := ros.NewNode(transport, ros.Options{Name: "adder", Types: rosmsg.Default()})
	if err != nil {
		panic(err)
	}
	defer node.Close()
	spinUntil := func(done func() bool) {
		for node.Spin(); !done(); node.Spin() {
			node.Wait(ros.Never)
		}
	}

	const addTwoInts = "example_interfaces/srv/AddTwoInts"
	type request struct{ A, B int64 }
	type response struct{ Sum int64 }
	if _, err := ros.Serve(node, "~/add", addTwoInts, func(r request) response { return response{r.A + r.B} }); err != nil {
		panic(err)
	}
	client, err := node.Connect("~/add", addTwoInts)
	if err != nil {
		panic(err)
	}
	spinUntil(client.Available)

	answered := false
	_, err = ros.Call(client, request{2, 3}, time.Second, func(r response, err error) {
		fmt.Println(client.Name(), r.Sum, err)
		answered = true
	})
	if err != nil {
		panic(err)
	}
	spinUntil(func() bool { return answered })
	// Output: /adder/add 5 <nil>
}
