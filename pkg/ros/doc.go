// Package ros is a ROS 2 client library over a Transport that moves bytes.
//
// A Node is single-threaded and poll-driven. Its owner calls Spin, which runs every callback, and
// waits on the Transport until Deadline. Nothing here blocks or reads the system clock, so the same
// code runs on DDS (package dds) and on a virtual clock. Payloads are CDR with the
// 4-byte header, and valid only during the callback that gets them.
//
//	transport.go                 what a middleware must provide
//	node.go, port.go, timer.go   the event loop, DDS endpoints, timers
//	background.go                slow work on other goroutines
//	names.go, clock.go           names and remapping, ROS time
//	graph.go, announce.go        who else is there; ros_discovery_info
//	publisher.go, subscription.go, follow.go
//	client.go, service.go        requests and replies, paired as each vendor does it
//	goal.go                      what names an action's goal and its state; package btros sends goals
//	typed.go                     the above with Go structs in place of payloads
//	args.go, paramfile.go        --ros-args
//	param*.go                    parameters and their services
//	log.go, console.go           /rosout and the console
//	lifecycle.go                 the managed node's state machine
package ros
