package monitor

import (
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	keepAlive    = time.Second // an empty line tells the page that a quiet link is not a dead one
	stallTimeout = time.Minute // a browser that takes nothing for this long is cut off
)

// A Source answers GET /journal: it is Recorded or Live.
type Source = http.Handler

// A stream is a response that may last for any time, so long as the browser keeps taking it.
type stream struct{ w http.ResponseWriter }

// begin starts a response. By started, the page tells this source from an earlier one at its address.
func begin(w http.ResponseWriter, mode string, started int64) stream {
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("Btexec-Source", mode)
	w.Header().Set("Btexec-Started", strconv.FormatInt(started, 10))
	return stream{w}
}

func (s stream) Write(lines []byte) (written int, err error) {
	for chunk := range slices.Chunk(lines, 1<<20) {
		if err := http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
			return written, err
		}
		n, err := s.w.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// send writes lines, and has all that is written leave at once.
func (s stream) send(lines []byte) error {
	if _, err := s.Write(lines); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}
