// Package replay makes a recording of any size quick to look at, in bounded memory.
//
// It reads the recording once, in the background, and cuts it into parts that each start with a key
// frame. The page gets a short outline of each part as it is made, and asks only for the frames and
// events that it is about to show.
//
//	replay.go   the Recording, and what can be asked of it
//	cutter.go   frames -> parts and their outlines
//	spool.go    where the parts are kept
package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sort"
	"sync"

	"github.com/btexec/btexec/internal/watch/journal"
)

// ErrNoFrames is the error of a recording that has only its header.
var ErrNoFrames = errors.New("nothing has been recorded")

// An Input gives the frames of a recording.
type Input struct {
	// Read visits each frame in order, with its line of JSON if it has one, until visit fails.
	Read func(visit func(f *journal.Frame, line []byte) error) error
	// Progress, if set, says what share has been read. It is called during visit.
	Progress func() float64
}

// A Recording is an Input that has been read, or is being read. It is safe for concurrent use.
type Recording struct {
	spool spool
	stop  context.CancelFunc
	done  chan struct{}
	err   error // once done

	mu    sync.Mutex
	parts []*Part
	grown chan struct{} // closed when a part is added
}

// Open starts reading, and returns as soon as the first part can be shown.
func Open(input Input) (*Recording, error) {
	ctx, stop := context.WithCancel(context.Background())
	first := make(chan struct{})
	r := &Recording{stop: stop, done: make(chan struct{}), grown: first}
	go func() {
		defer close(r.done)
		r.err = r.read(ctx, input)
	}()
	select {
	case <-first:
	case <-r.done:
	}
	if parts, _ := r.Parts(); len(parts) > 0 {
		return r, nil
	}
	r.Close()
	if r.err == nil {
		return nil, ErrNoFrames
	}
	return nil, r.err
}

func (r *Recording) read(ctx context.Context, input Input) error {
	c := newCutter(&r.spool)
	endPart := func() error {
		part, err := c.cut()
		if part != nil {
			if input.Progress != nil {
				part.Progress = input.Progress()
			}
			r.add(part)
		}
		return err
	}
	err := input.Read(func(f *journal.Frame, line []byte) error {
		c.add(f, line)
		if c.full() {
			return errors.Join(endPart(), ctx.Err())
		}
		return nil
	})
	return errors.Join(err, endPart())
}

func (r *Recording) add(part *Part) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.parts = append(r.parts, part)
	close(r.grown)
	r.grown = make(chan struct{})
}

// Parts returns the parts so far, and a channel that is closed when there are more.
func (r *Recording) Parts() ([]*Part, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.parts, r.grown
}

// Done is closed when the reading has ended.
func (r *Recording) Done() <-chan struct{} { return r.done }

// Err waits for the reading to end, and returns why it did not reach the end of the recording.
func (r *Recording) Err() error {
	<-r.done
	return r.err
}

// Close ends the reading, and frees the parts.
func (r *Recording) Close() {
	r.stop()
	<-r.done
	r.spool.close()
}

// WriteFrames writes a part's frames as lines of JSON, each with its place on the timeline.
func (p *Part) WriteFrames(w io.Writer) error {
	encoder := json.NewEncoder(w)
	var clock timeline
	return p.frames.eachLine(func(line []byte) error {
		// Decoding leaves the page only the fields that were validated, whatever else the line holds.
		var f struct {
			journal.Frame
			position
		}
		if err := json.Unmarshal(line, &f.Frame); err != nil {
			return err
		}
		if !clock.begun {
			clock = timeline{begun: true, time: f.Time, position: position{At: p.From}}
		} else {
			clock.advance(&f.Frame)
		}
		f.position = clock.position
		return encoder.Encode(&f)
	})
}

// WriteEvents writes count events as lines of JSON, from the one numbered first. With causes set, only
// those that are causes are numbered and written.
func (r *Recording) WriteEvents(w io.Writer, first, count int, causes bool) error {
	list := func(p *Part) *eventList {
		if causes {
			return &p.Causes
		}
		return &p.Events
	}
	parts, _ := r.Parts()
	start := sort.Search(len(parts), func(i int) bool { return list(parts[i]).End > first })
	for _, part := range parts[start:] {
		number := list(part).First
		if number-first >= count {
			break
		}
		err := list(part).lines.eachLine(func(line []byte) (err error) {
			if number >= first && number-first < count {
				_, err = fmt.Fprintf(w, "%s\n", line)
			}
			number++
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
