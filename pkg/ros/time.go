package ros

import (
	"math"
	"time"
)

// A node has three clocks. Each has a type of its own, so that a reading of one cannot be compared
// with a reading of another.

// Never is a moment that does not come on any of the clocks, or a duration that does not end.
const Never = math.MaxInt64

// Monotonic is real time since an arbitrary start, as Node.Now reads it. It never jumps or stops.
// Timers, deadlines and all that waits for the network use it.
type Monotonic int64

// Elapsed is ROS time for measuring durations, as Node.Elapsed reads it. Under use_sim_time it
// follows /clock, and so may stop or jump.
type Elapsed int64

// Time is ROS time since the epoch, as Node.Time reads it and as messages are stamped.
type Time int64

// Add returns the moment d after t, or Never if that is out of range.
func (t Monotonic) Add(d time.Duration) Monotonic { return add(t, d) }

// Sub returns how long after u the moment t is.
func (t Monotonic) Sub(u Monotonic) time.Duration { return time.Duration(t - u) }

func (t Monotonic) String() string { return momentString(t) }

// Add returns the moment d after t, or Never if that is out of range.
func (t Elapsed) Add(d time.Duration) Elapsed { return add(t, d) }

// Sub returns how long after u the moment t is.
func (t Elapsed) Sub(u Elapsed) time.Duration { return time.Duration(t - u) }

func (t Elapsed) String() string { return momentString(t) }

// Add returns the moment d after t, or Never if that is out of range.
func (t Time) Add(d time.Duration) Time { return add(t, d) }

// Sub returns how long after u the moment t is.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// Seconds returns the seconds since the epoch.
func (t Time) Seconds() float64 { return time.Duration(t).Seconds() }

func (t Time) String() string { return momentString(t) }

func add[T ~int64](t T, d time.Duration) T {
	if t == Never || d == Never || d > 0 && t > Never-T(d) {
		return Never
	}
	return t + T(d)
}

func momentString[T ~int64](t T) string {
	if t == Never {
		return "never"
	}
	return time.Duration(t).String()
}
