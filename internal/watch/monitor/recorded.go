package monitor

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/replay"
)

// batchInterval keeps a page from being redrawn for every part of a recording that is being read.
const batchInterval = 250 * time.Millisecond

// Recorded returns the Source of a recording. The query chooses what it gives, as lines of JSON:
//
//	(none)                       the whole recording
//	outline                      each part's outline as it is read, and then an ending
//	part=N                       the frames of one part
//	events=N&count=M[&causes]    M events, or causes, from the Nth
func Recorded(recording *replay.Recording) Source {
	return &recorded{recording, time.Now().UnixMicro()}
}

type recorded struct {
	*replay.Recording
	opened int64
}

// An ending is the last line of an outline.
type ending struct {
	Done  bool   `json:"done"`
	Error string `json:"error,omitempty"` // why the rest of the recording cannot be read
}

func (s *recorded) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	number := func(name string) int {
		n, err := strconv.Atoi(query.Get(name))
		if err != nil {
			return -1
		}
		return n
	}
	parts, _ := s.Parts()
	out := begin(w, "recording", s.opened)
	var err error
	switch part, first, count := number("part"), number("events"), number("count"); {
	case len(query) == 0:
		err = s.sendWhole(r.Context(), out)
	case query.Has("outline"):
		err = s.sendOutline(r.Context(), out)
	case part >= 0 && part < len(parts):
		err = parts[part].WriteFrames(out)
	case first >= 0 && count >= 0:
		err = s.WriteEvents(out, first, count, query.Has("causes"))
	default:
		http.NotFound(w, r)
	}
	if err != nil {
		panic(http.ErrAbortHandler) // so that the response is not taken for a whole one
	}
}

func (s *recorded) sendWhole(ctx context.Context, out stream) error {
	if err := out.send([]byte(journal.Header)); err != nil {
		return err
	}
	return s.eachPart(ctx, out, func(p *replay.Part) error { return p.WriteFrames(out) })
}

func (s *recorded) sendOutline(ctx context.Context, out stream) error {
	lines := json.NewEncoder(out)
	if err := s.eachPart(ctx, out, func(p *replay.Part) error { return lines.Encode(p) }); err != nil {
		return err
	}
	end := ending{Done: true}
	if err := s.Err(); err != nil {
		end.Error = err.Error()
	}
	return lines.Encode(end)
}

// eachPart writes each part as soon as it has been read, up to the last.
func (s *recorded) eachPart(ctx context.Context, out stream, write func(*replay.Part) error) error {
	for written, done := 0, false; ; {
		parts, grown := s.Parts()
		for _, part := range parts[written:] {
			if err := write(part); err != nil {
				return err
			}
		}
		written = len(parts)
		if err := out.send([]byte("\n")); err != nil || done {
			return err
		}
		select {
		case <-grown:
			time.Sleep(batchInterval)
		case <-time.After(keepAlive):
		case <-s.Done():
			done = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
