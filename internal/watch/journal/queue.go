package journal

import (
	"sync"
	"sync/atomic"
)

const (
	queueLimit = 1 << 15 // records that may wait for the journal's goroutine
	recordSize = 128     // bytes of feedback that count as one
)

// queue carries frames from the loop to the journal's goroutine. The loop only ever tries the lock,
// and wakes nobody: the other side polls.
type queue struct {
	staged  batch // the loop's own: frames that found the lock taken
	needKey bool  // the loop's own
	dropped atomic.Uint64

	mu      sync.Mutex
	waiting batch
}

func (q *queue) put(f *Frame) {
	if f.Empty() && len(q.staged.frames) == 0 {
		return
	}
	into := &q.staged
	if q.mu.TryLock() {
		defer q.mu.Unlock()
		q.unstage()
		into = &q.waiting
	}
	switch {
	case f.Empty():
	case into.records >= queueLimit || q.needKey && f.Tree == nil: // so a key frame may be of any size
		q.needKey = true
		q.dropped.Add(1)
	default:
		if f.Tree != nil {
			f.Dropped, q.needKey = q.dropped.Load(), false
		}
		into.add(f)
	}
}

// unstage needs the lock.
func (q *queue) unstage() {
	if len(q.staged.frames) == 0 {
		return
	}
	for i := range q.staged.frames {
		q.waiting.add(&q.staged.frames[i])
	}
	q.staged.reset()
}

// wantsKey reports whether frames were dropped and there is room for a key frame.
func (q *queue) wantsKey() bool {
	if !q.needKey || !q.mu.TryLock() {
		return false
	}
	defer q.mu.Unlock()
	return q.waiting.records < queueLimit
}

// take exchanges b, whose frames are done with, for the waiting ones.
func (q *queue) take(b *batch) {
	b.reset()
	q.mu.Lock()
	defer q.mu.Unlock()
	*b, q.waiting = q.waiting, *b
}

// A batch holds copies of frames in arrays that it reuses.
type batch struct {
	records     int
	frames      []Frame
	transitions []Transition
	places      []Place
	entries     []Entry
	readings    []Reading
	fields      []Field
	goals       []Goal
	messages    []byte
	events      []Event
}

func (b *batch) add(from *Frame) {
	f := *from
	f.Transitions = keep(&b.transitions, f.Transitions)
	f.Places = keep(&b.places, f.Places)
	f.Blackboard = keep(&b.entries, f.Blackboard)
	f.Conditions = keep(&b.readings, f.Conditions)
	for i := range f.Conditions {
		f.Conditions[i].Fields = keep(&b.fields, f.Conditions[i].Fields)
		f.Conditions[i].Ports = keep(&b.fields, f.Conditions[i].Ports)
	}
	f.Goals = keep(&b.goals, f.Goals)
	for i := range f.Goals {
		f.Goals[i].Message = keep(&b.messages, f.Goals[i].Message)
		b.records += len(f.Goals[i].Message) / recordSize
	}
	f.Events = keep(&b.events, f.Events)
	b.frames = append(b.frames, f)
	b.records += f.records()
}

func (b *batch) reset() {
	b.records = 0
	empty(&b.frames)
	empty(&b.transitions)
	empty(&b.places)
	empty(&b.entries)
	empty(&b.readings)
	empty(&b.fields)
	empty(&b.goals)
	empty(&b.messages)
	empty(&b.events)
}

// keep copies items to the end of store and returns the copy, which is nil only if items is.
func keep[T any](store *[]T, items []T) []T {
	switch {
	case items == nil:
		return nil
	case len(items) == 0:
		return []T{}
	}
	start := len(*store)
	*store = append(*store, items...)
	return (*store)[start:]
}

// empty keeps store's memory, and lets go of what its items point to.
func empty[T any](store *[]T) {
	clear(*store)
	*store = (*store)[:0]
}
