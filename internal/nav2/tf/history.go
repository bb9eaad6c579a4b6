package tf

import (
	"cmp"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	historySpan = 10 * time.Second // as in tf2
	maxSamples  = 16_384           // of one frame
)

type sample struct {
	stamp ros.Time
	pose  geometry.Pose
}

// A history is a frame's recent poses within one parent, in order of their stamps.
type history struct {
	samples []sample
	trimmed bool // it no longer starts with the first that was heard
}

func (h *history) find(stamp ros.Time) (index int, exact bool) {
	return slices.BinarySearchFunc(h.samples, stamp, func(s sample, stamp ros.Time) int { return cmp.Compare(s.stamp, stamp) })
}

func (h *history) clear() { h.samples, h.trimmed = h.samples[:0], false }

// add allocates only until there is room for the span.
func (h *history) add(s sample) {
	if count := len(h.samples); count > 0 && count == cap(h.samples) {
		expired, _ := h.find(h.samples[count-1].stamp.Add(-historySpan))
		if count >= maxSamples {
			expired = max(expired, count/4)
		}
		if expired > 0 && expired >= count/4 { // any fewer are not worth the copy
			h.samples, h.trimmed = slices.Delete(h.samples, 0, expired), true
		}
	}
	i, exact := h.find(s.stamp)
	if exact {
		h.samples[i] = s
		return
	}
	h.samples = slices.Insert(h.samples, i, s)
}

// at returns the pose at a time, between the samples around it. A message is often stamped a little
// after the newest transform, and a localizer stamps ahead of time, so an end serves within a slack.
func (h *history) at(stamp ros.Time, slack time.Duration) (pose geometry.Pose, known bool) {
	if len(h.samples) == 0 {
		return pose, false
	}
	first, last := h.samples[0], h.samples[len(h.samples)-1]
	switch i, exact := h.find(stamp); {
	case last.stamp.Sub(stamp) > historySpan:
		return pose, false
	case exact:
		return h.samples[i].pose, true
	case i == 0:
		return first.pose, !h.trimmed && first.stamp.Sub(stamp) <= slack
	case i == len(h.samples):
		return last.pose, stamp.Sub(last.stamp) <= slack
	default:
		before, after := h.samples[i-1], h.samples[i]
		return before.pose.Towards(after.pose, stamp.Sub(before.stamp).Seconds()/after.stamp.Sub(before.stamp).Seconds()), true
	}
}
