package monitor

import (
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
)

const (
	// History is how many bytes of frames a journal should keep for a page that is opened late.
	History = 4 << 20

	maxViewers    = 16
	viewerBacklog = 1 << 20     // bytes held for a slow browser
	keepAlive     = time.Second // an empty line tells the page that a quiet link is not a dead one
	stallTimeout  = time.Minute // a browser that takes nothing for this long is cut off
)

// A Source answers GET /journal: it is Recorded or Live.
type Source = http.Handler

// Recorded is a Source of fixed lines of frames.
type Recorded []byte

func (lines Recorded) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if begin(w, "recording") == nil {
		_ = send(w, lines) // the page says that it is incomplete
	}
}

// Live is a Source of a journal's history and then its new frames, until the journal is closed.
type Live struct {
	Journal *journal.Journal
	viewers atomic.Int32
}

func (l *Live) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer l.viewers.Add(-1)
	if l.viewers.Add(1) > maxViewers {
		http.Error(w, "Too many viewers.", http.StatusServiceUnavailable)
		return
	}
	history, viewer := l.Journal.FollowWithHistory(viewerBacklog)
	defer viewer.Close()
	if begin(w, "live") != nil || send(w, history) != nil {
		return
	}
	for err := error(nil); err == nil; {
		select {
		case <-viewer.Ready():
			err = send(w, viewer.Take())
		case <-time.After(keepAlive):
			err = send(w, []byte("\n"))
		case <-l.Journal.Done():
			_ = send(w, viewer.Take()) // the response ends either way
			return
		case <-r.Context().Done():
			return
		}
	}
}

func begin(w http.ResponseWriter, mode string) error {
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("Btexec-Source", mode)
	return send(w, []byte(journal.Header))
}

func send(w http.ResponseWriter, lines []byte) error {
	control := http.NewResponseController(w)
	for chunk := range slices.Chunk(lines, 1<<20) {
		if err := control.SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
			return err
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return control.Flush()
}
