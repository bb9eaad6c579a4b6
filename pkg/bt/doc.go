// Package bt is the behavior tree engine. It knows nothing of ROS, XML, goroutines or the wall
// clock, and a Tree belongs to one goroutine. Its nodes behave as BehaviorTree.CPP 4.10's do;
// docs/nodes.md lists them and the differences.
//
// A tree is described, built once, and then ticked:
//
//	manifest.go, registry.go    a Manifest describes a type of node; a Registry finds one by tag
//	spec.go, check.go           a Spec describes one use of a type, with attributes and children
//	build.go                    Build turns Specs into a Tree; a Builder serves a node meanwhile
//	tree.go, node.go            ticking, halting and aborting
//	suspend.go, clean_up.go     pauses, and the clean-ups that go on through a pause or a halt
//	port.go, blackboard.go      what nodes read and write
//	path.go, message.go         {order.picks[i]}, and text with keys in it
//	link.go                     the last step of Build: paths, constants and literals
//	attributes.go               _skipIf, _onSuccess and the other scripts that any node takes
//	state.go, timer.go          saving and restoring a run, and time
//	checkpoint.go               that state as plain values, for another process
//	threshold.go, list_port.go  ports that several types of node have
//	attach.go                   what a node hands to whoever runs the tree
//	record.go                   what each tick did; cause.go finds out why
//
// Every other file holds the node that it is named after.
//
// Building resolves every name, so a tick looks nothing up and allocates nothing. Scripts on a
// node, a probe and a clock are Behaviors wrapped round its own, so a node pays only for what it uses.
package bt
