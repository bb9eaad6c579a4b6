package journal

import (
	"sync"
	"sync/atomic"
	"time"
)

// pollInterval is how often the journal's goroutine empties the queue.
const pollInterval = 100 * time.Millisecond

// Options configure a Journal.
type Options struct {
	// History is roughly how many bytes of the latest frames to keep for new followers.
	History int
	// Watch, if set, is given each frame on the journal's goroutine, and must not keep or block it.
	Watch func(*Frame)
}

// A Journal takes frames from one goroutine, the loop, and hands them on as lines of JSON.
// Only the loop may call Put, WantsKey and Close.
type Journal struct {
	queue   queue
	lost    atomic.Uint64 // by followers
	options Options
	started int64
	stop    chan struct{}
	done    chan struct{}

	mu        sync.Mutex
	batch     batch
	state     State
	arrived   time.Time // when state last took a frame
	line      []byte
	older     []byte // history is older, then newer; each starts with a key frame
	newer     []byte
	newerKey  int // the length of newer's key frame
	followers []*Follower
}

// Start returns a running Journal.
func Start(options Options) *Journal {
	j := newJournal(options)
	go j.run()
	return j
}

func newJournal(options Options) *Journal {
	return &Journal{options: options, started: time.Now().UnixMicro(), stop: make(chan struct{}), done: make(chan struct{})}
}

// Put copies f into the queue, or drops it. It never waits, and allocates only while the queue is
// growing to its working size. The first frame must be a key frame. Put an empty frame on a turn
// with no changes: that passes on any frame which found the queue busy.
func (j *Journal) Put(f *Frame) { j.queue.put(f) }

// WantsKey reports whether the next frame should be a key frame, because some were dropped.
// Until it gets one, Put drops all others.
func (j *Journal) WantsKey() bool { return j.queue.wantsKey() }

// Dropped returns how many frames have been dropped, by the queue and by each follower.
func (j *Journal) Dropped() uint64 { return j.queue.dropped.Load() + j.lost.Load() }

// Clock returns the key frames' Started, and the Time that a frame made now would have, which is 0
// before the first frame.
func (j *Journal) Clock() (started, now int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.state.Tree == nil {
		return j.started, 0
	}
	return j.started, j.state.Time + time.Since(j.arrived).Microseconds()
}

// Done is closed once the journal has been closed and its followers hold the last frames.
func (j *Journal) Done() <-chan struct{} { return j.done }

// Close hands on the frames that are still queued.
func (j *Journal) Close() {
	j.queue.mu.Lock()
	j.queue.unstage()
	j.queue.mu.Unlock()
	close(j.stop)
	<-j.done
}

func (j *Journal) run() {
	defer close(j.done)
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			j.drain()
		case <-j.stop:
			j.drain()
			return
		}
	}
}

func (j *Journal) drain() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.queue.take(&j.batch)
	if len(j.batch.frames) > 0 {
		j.arrived = time.Now()
	}
	for i := range j.batch.frames {
		f := &j.batch.frames[i]
		for i := range f.Goals {
			f.Goals[i].decode()
		}
		if f.Tree != nil {
			f.Started = j.started
		}
		f.shortenTexts()
		j.state.Apply(f)
		if j.options.Watch != nil {
			j.options.Watch(f)
		}
		if j.options.History > 0 || len(j.followers) > 0 {
			j.pass(f)
		}
	}
}

// pass hands f to the followers and the history.
func (j *Journal) pass(f *Frame) {
	j.line = f.AppendLine(j.line[:0])
	for _, follower := range j.followers {
		follower.add(f, j.line)
	}
	if j.options.History == 0 {
		return
	}
	if len(j.newer) == 0 {
		j.newerKey = len(j.line)
	}
	j.newer = append(j.newer, j.line...)
	if len(j.newer)-j.newerKey > max(j.options.History/2, j.newerKey) {
		j.older, j.newer = j.newer, j.state.Key().AppendLine(j.older[:0])
		j.newerKey = len(j.newer)
	}
}
