// Package recorder is the flight recorder: it writes a journal to disk and reads it back.
//
// A recording is lines of JSON (docs/recording-format.md) in at most two files, PATH and the older
// PATH.1, each of which opens by itself.
//
//	recorder.go   the goroutine that writes, and what it does when it cannot
//	file.go       appending to and rotating the files
//	read.go       reading, past torn and damaged lines
//	marks.go      the events that a reader adds: restarts, reloads, drops and damage
//	causes.go     a recording's causes as text
package recorder

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
)

const (
	// MinSize is the smallest bound on a recording, in bytes.
	MinSize = 1 << 20

	writeInterval = 200 * time.Millisecond
	retryInterval = 2 * time.Second // after a failed write
	closeTimeout  = 2 * time.Second
	maxBacklog    = 4 << 20 // bytes held in memory for a slow disk
)

// store is where a Recorder writes. A write that fails may have written a part.
type store interface {
	io.WriteCloser
	// room returns how many more bytes fit before the next rotation.
	room() int
	rotate() error
}

// A Recorder writes a journal to disk on a goroutine of its own.
type Recorder struct {
	follower *journal.Follower
	store    store
	backlog  int
	failure  atomic.Pointer[error]
	done     chan struct{}
}

// Start records j at path until j is closed, in at most maxSize bytes. It adds to a recording that
// is already there, so a restart after a crash keeps the record of the crash.
func Start(j *journal.Journal, path string, maxSize int) (*Recorder, error) {
	if maxSize < MinSize {
		return nil, fmt.Errorf("%s: a recording needs at least %d MiB", path, MinSize>>20)
	}
	f, err := openFile(path, maxSize/2)
	if err != nil {
		return nil, err
	}
	r := newRecorder(j, f, min(maxSize/16, maxBacklog))
	go r.run(j.Done())
	return r, nil
}

func newRecorder(j *journal.Journal, s store, backlog int) *Recorder {
	return &Recorder{follower: j.Follow(backlog), store: s, backlog: backlog, done: make(chan struct{})}
}

// Err returns why the latest write failed, or nil.
func (r *Recorder) Err() error {
	if err := r.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Wait waits for the last write after the journal was closed, but not for a disk that hangs.
func (r *Recorder) Wait() error {
	select {
	case <-r.done:
		return r.Err()
	case <-time.After(closeTimeout):
		return fmt.Errorf("the disk did not take the end of the recording within %v", closeTimeout)
	}
}

func (r *Recorder) run(stop <-chan struct{}) {
	defer close(r.done)
	timer := time.NewTimer(writeInterval)
	for {
		select {
		case <-timer.C:
			if r.flush() {
				timer.Reset(writeInterval)
			} else {
				timer.Reset(retryInterval)
			}
		case <-stop:
			r.flush()
			if err := r.store.Close(); err != nil {
				r.failure.Store(&err)
			}
			return
		}
	}
}

// flush writes what has gathered, and reports whether it could.
func (r *Recorder) flush() bool {
	err := r.write()
	if err == nil {
		r.failure.Store(nil)
		return true
	}
	r.failure.Store(new(err))
	return false
}

func (r *Recorder) write() error {
	if r.store.room() > 2*r.backlog {
		if err := r.append(r.follower.Take()); !errors.Is(err, errNoRoom) {
			return err
		}
	} else if err := r.append(r.follower.Cut()); err != nil && !errors.Is(err, errNoRoom) {
		return err
	}
	// The follower's next lines start with a key frame, as a new file must.
	if err := r.store.rotate(); err != nil {
		return err
	}
	return r.append(r.follower.Take())
}

func (r *Recorder) append(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	n, err := r.store.Write(lines)
	if err != nil {
		r.follower.Lose(lines[n:])
	}
	return err
}
