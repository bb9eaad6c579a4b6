// Package respawn tells a node that was started again automatically after a crash from one that a
// person has started. The first kind must not run its tree by itself: the crashed one may have been
// stopped or paused, or have been running another tree.
//
// Each node leaves a marker file, which it keeps locked while it lives and removes when it exits in
// good order. An unlocked marker is thus the trace of a crash. It records how its process was
// started, and a new process that was started the same way, with nobody typing, is a respawn.
//
//	marker.go    the files
//	origin.go    how a process was started, and the rules that compare two starts
//	proc.go      reading that from /proc
package respawn
