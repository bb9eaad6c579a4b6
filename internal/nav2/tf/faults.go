package tf

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/leaves"
)

// The reasons why a lookup fails, as formats of two frames and an age.
const (
	unnamed     = "no transform names the frame %[1]q"
	looped      = "the frames above %[1]s form a loop"
	unconnected = "no transform connects %[1]s to %[2]s"
	malformed   = "the transform from %[1]s to %[2]s is not finite or not normalized"
	tooOld      = "the transform from %[1]s to %[2]s is older than %[3]v"
)

// maxFaults bounds how many errors are remembered.
const maxFaults = 256

// faults remembers the errors of lookups, since a guard may meet the same one on every tick.
type faults struct{ known map[fault]error }

type fault struct {
	format, from, to string
	age              time.Duration
}

func (f *faults) of(format, from, to string, age time.Duration) error {
	key := fault{format, from, to, age}
	if f.known[key] == nil {
		if f.known == nil || len(f.known) >= maxFaults {
			f.known = map[fault]error{}
		}
		f.known[key] = unknown(format, from, to, age)
	}
	return f.known[key]
}

func unknown(format string, args ...any) error {
	return &leaves.UnknownError{Cause: "on /tf, " + fmt.Sprintf(format, args...)}
}
