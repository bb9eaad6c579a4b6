// Package rmw is the ros.Transport on the robot's own rcl, and so on any RMW: Zenoh, Connext, or a
// DDS version that the direct shims of package middleware cannot use. It is built with the tag rmw, which
// colcon sets; cmake/rcl.cmake finds the flags that it needs.
//
//	transport.go   the Transport
//	events.go      its one wait set, which the owning goroutine polls
//	endpoint.go    publishers, subscriptions, clients and services
//	rcl.go         errors, the context and node, and graph queries
//	environment.go what rcl and the RMW are told through variables; config.go
//	types.go       the installed type support, loaded by name
//	graph.go       readers, writers and their matches, made from what rcl tells
//	services.go    servers of another vendor or definition
//	identity.go    which process an endpoint belongs to, and who sent a message
//	cyclone.go     the GUIDs of senders, which rmw_cyclonedds_cpp does not tell
//
// rcl tells less than DDS does, and each gap is filled on the safe side. No publisher is known to
// have left cleanly. Requests have no acknowledgements, so they count as received, and package
// goals looks for other signs of life. A reply does not name its server, so it is taken to come
// from the newest.
package rmw
