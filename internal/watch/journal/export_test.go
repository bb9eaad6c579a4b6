package journal

// Stalled returns a journal whose goroutine does not run. Drain does its work once.
var Stalled = newJournal

func (j *Journal) Drain() { j.drain() }

// Busy runs f while the queue's lock is taken.
func (j *Journal) Busy(f func()) {
	j.queue.mu.Lock()
	defer j.queue.mu.Unlock()
	f()
}
