package monitor

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
)

const (
	// History is how many bytes of frames a journal should keep for a page that is opened late.
	History = 4 << 20

	maxViewers    = 16
	viewerBacklog = 1 << 20 // bytes held for a slow browser
)

// Live is a Source of a journal's history and then its new frames, until the journal is closed.
type Live struct {
	Journal *journal.Journal
	viewers atomic.Int32
}

func (l *Live) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer l.viewers.Add(-1)
	if l.viewers.Add(1) > maxViewers {
		http.Error(w, fmt.Sprintf("The monitor serves %d viewers at once, and all places are taken.", maxViewers), http.StatusServiceUnavailable)
		return
	}
	history, viewer := l.Journal.FollowWithHistory(viewerBacklog)
	defer viewer.Close()
	// By this the page tells how far behind the executor its frames are.
	started, now := l.Journal.Clock()
	w.Header().Set("Btexec-Time", strconv.FormatInt(now, 10))
	out := begin(w, "live", started)
	if out.send([]byte(journal.Header)) != nil || out.send(history) != nil {
		return
	}
	for err := error(nil); err == nil; {
		select {
		case <-viewer.Ready():
			err = out.send(viewer.Take())
		case <-time.After(keepAlive):
			err = out.send([]byte("\n"))
		case <-l.Journal.Done():
			_ = out.send(viewer.Take()) // the response ends either way
			return
		case <-r.Context().Done():
			return
		}
	}
}
