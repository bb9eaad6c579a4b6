package footprint

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	goGCPercent = 100
	// nodeGCPercent keeps the heap near what is in use. At Go's default, a navigator would hold twice
	// its paths and transforms, and the smallest tree 4 MB.
	nodeGCPercent = 40
)

// KeepHeapSmall has garbage collected sooner than is Go's default, unless GOGC or the program says
// when. It begins with the next collection, since a small node that makes no garbage never has one,
// and the first costs more memory than it frees.
func KeepHeapSmall() {
	if os.Getenv("GOGC") != "" {
		return
	}
	garbage := new(*byte) // with a pointer in it, so that it shares its memory with no other object
	runtime.AddCleanup(garbage, func(percent int) {
		if chosen := debug.SetGCPercent(percent); chosen != goGCPercent {
			debug.SetGCPercent(chosen)
		}
	}, nodeGCPercent)
}
