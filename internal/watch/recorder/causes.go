package recorder

import (
	"fmt"
	"io"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/ros"
)

// PrintCauses returns a visitor of frames that writes a line to w for each event, and each gap in the record.
// Unless all is set, the events are only those that give a cause.
func PrintCauses(w io.Writer, zone *time.Location, all bool) func(*journal.Frame) {
	var dropped uint64
	return func(f *journal.Frame) {
		say := func(text string) {
			at := time.UnixMicro(f.Time).In(zone).Format("2006-01-02 15:04:05.000")
			fmt.Fprintf(w, "%s  tick %-7d %s\n", at, f.Tick, ros.Printable(text))
		}
		if f.Tree != nil {
			if f.Dropped > dropped {
				say(fmt.Sprintf("(%d frames were dropped before this)", f.Dropped-dropped))
			}
			dropped = f.Dropped
		}
		for _, e := range f.Events {
			if all || e.Cause {
				say(e.Text)
			}
		}
	}
}
