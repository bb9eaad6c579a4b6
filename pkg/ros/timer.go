package ros

import (
	"container/heap"
	"time"
)

// A Timer runs a function from Spin, by the monotonic clock.
type Timer struct {
	node   *Node
	run    func()
	due    Monotonic
	period time.Duration
	index  int // in the heap, or -1
}

// NewTimer returns a stopped timer.
func (n *Node) NewTimer(run func()) *Timer { return &Timer{node: n, run: run, index: -1} }

// After runs a function once, after d.
func (n *Node) After(d time.Duration, run func()) *Timer {
	t := n.NewTimer(run)
	t.At(n.Now().Add(d))
	return t
}

// Every runs a function once per period, which must be positive. Missed periods are skipped.
func (n *Node) Every(period time.Duration, run func()) *Timer {
	t := n.After(period, run)
	t.period = period
	return t
}

// At moves the timer's next run to when Node.Now reaches due. Never stops it.
func (t *Timer) At(due Monotonic) {
	t.due = due
	switch {
	case due == Never:
		t.Stop()
	case t.index < 0:
		heap.Push(&t.node.timers, t)
	default:
		heap.Fix(&t.node.timers, t.index)
	}
}

// Stop keeps the timer from running. It does nothing to a nil or stopped timer.
func (t *Timer) Stop() {
	if t != nil && t.index >= 0 {
		heap.Remove(&t.node.timers, t.index)
	}
}

func (n *Node) runTimers() {
	now := n.Now()
	// The bound keeps a timer that sets itself to the past from holding the loop.
	for left := len(n.timers); left > 0 && len(n.timers) > 0 && n.timers[0].due <= now; left-- {
		t := n.timers[0]
		if t.period > 0 {
			t.At(now.Add(t.period - now.Sub(t.due)%t.period))
		} else {
			t.Stop()
		}
		t.run()
	}
}

type timerHeap []*Timer

func (h timerHeap) Len() int           { return len(h) }
func (h timerHeap) Less(i, j int) bool { return h[i].due < h[j].due }

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], t.index = nil, -1
	*h = (*h)[:last]
	return t
}
