// Package shim is the cgo half of package middleware: a Go face on one C header, which a small C++ file
// implements for each middleware.
//
//	shim.h                 the C interface
//	middleware.hpp         what a middleware implements; the event queue
//	shim.cpp               the queue, and shim.h over any middleware
//	fastdds.cpp            Fast DDS; fastdds_versions.hpp hides its versions
//	fastdds_transport.hpp  keeps Fast DDS from missing a peer's first answer and last sample
//	cyclone.cpp            Cyclone DDS; cyclone_type.hpp is its type of plain bytes
//
// It imports nothing of btexec, so that a change elsewhere does not compile the C++ again.
package shim
