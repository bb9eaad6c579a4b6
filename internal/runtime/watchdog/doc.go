// Package watchdog cancels an executor's goals, and stops its streams, when the executor itself no
// longer can, because it was killed, has crashed or is frozen.
//
// The watchdog is a second process of the same binary. It shares three descriptors with the executor:
//
//	the ledger     a file in memory that lists the live goals and streams, each written before it leaves
//	the alarm      a kernel timer that the executor's loop keeps pushing back while there are goals
//	the lifeline   a socket, which the kernel closes when the executor ends in any way
//
// All three belong to the kernel, so the executor never waits for the watchdog, a new watchdog
// needs no briefing, and a sleeping one is never woken. It reads the ledger and joins the ROS graph
// only when the alarm rings or the lifeline closes. Only where discovery is slow does it join at once.
//
//	guard.go    the executor's side: keeps the ledger and the alarm, and pauses after a freeze
//	child.go    starts the watchdog, and starts it again if it dies
//	watch.go    the watchdog's main function
//	cancel.go   cancels goals until they have ended
//	stop.go     publishes the stop messages of streams
//	strays.go   closes what the watchdog was not meant to inherit
//	ledger.go, alarm.go
package watchdog
