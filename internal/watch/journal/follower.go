package journal

import (
	"bytes"
	"slices"
)

// A Follower gathers encoded frames for one reader, which may be as slow as it likes: past the
// limit its frames are dropped and counted. One goroutine uses it.
type Follower struct {
	journal *Journal
	limit   int
	ready   chan struct{}

	// Under journal.mu.
	lines   []byte
	spare   []byte
	needKey bool
	dropped uint64
}

// Follow returns a follower that starts at the present state, and holds up to limit bytes.
func (j *Journal) Follow(limit int) *Follower {
	j.mu.Lock()
	defer j.mu.Unlock()
	f := j.newFollower(limit)
	if j.state.Tree != nil {
		f.lines = f.appendKey(nil, j.state.Key())
	}
	return f
}

// FollowWithHistory returns the remembered frames, and a follower for those after them.
func (j *Journal) FollowWithHistory(limit int) ([]byte, *Follower) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Concat(j.older, j.newer), j.newFollower(limit)
}

func (j *Journal) newFollower(limit int) *Follower {
	f := &Follower{journal: j, limit: limit, ready: make(chan struct{}, 1)}
	j.followers = append(j.followers, f)
	return f
}

// Ready receives when a frame has come since it last did.
func (f *Follower) Ready() <-chan struct{} { return f.ready }

// Take returns the whole lines gathered since the last call, and is valid until the next.
func (f *Follower) Take() []byte {
	f.journal.mu.Lock()
	defer f.journal.mu.Unlock()
	return f.take()
}

// Cut is Take, after which the lines start afresh with a key frame, as a new file needs.
func (f *Follower) Cut() []byte {
	f.journal.mu.Lock()
	defer f.journal.mu.Unlock()
	lines := f.take()
	if state := &f.journal.state; state.Tree != nil {
		f.lines = f.appendKey(f.lines, state.Key())
	}
	return lines
}

// Lose counts lines, the unused end of what was last taken, as dropped.
// The next lines taken are a key frame.
func (f *Follower) Lose(lines []byte) {
	f.journal.mu.Lock()
	defer f.journal.mu.Unlock()
	f.drop(bytes.Count(lines, newline) + bytes.Count(f.lines, newline))
	f.lines = f.lines[:0]
}

// Close stops the gathering.
func (f *Follower) Close() {
	j := f.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	j.followers = slices.DeleteFunc(j.followers, func(other *Follower) bool { return other == f })
}

var newline = []byte{'\n'}

func (f *Follower) take() []byte {
	if state := &f.journal.state; f.needKey && state.Tree != nil {
		f.lines, f.needKey = f.appendKey(f.lines, state.Key()), false
	}
	lines := f.lines
	f.lines, f.spare = f.spare[:0], lines
	return lines
}

func (f *Follower) add(frame *Frame, line []byte) {
	select {
	case f.ready <- struct{}{}:
	default:
	}
	switch {
	case f.needKey || len(f.lines) >= f.limit:
		f.drop(1)
	case frame.Tree != nil && f.dropped > 0:
		f.lines = f.appendKey(f.lines, frame)
	default:
		f.lines = append(f.lines, line...)
	}
}

func (f *Follower) drop(frames int) {
	f.needKey = true
	f.dropped += uint64(frames)
	f.journal.lost.Add(uint64(frames))
}

// appendKey appends a key frame that counts this follower's losses too.
func (f *Follower) appendKey(lines []byte, frame *Frame) []byte {
	key := *frame
	key.Dropped += f.dropped
	return key.AppendLine(lines)
}
