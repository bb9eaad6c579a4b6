package recorder

import (
	"fmt"
	"io"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/ros"
)

// PrintCauses returns a visitor of frames that writes a line to w for each event.
// Unless all is set, the events are only those that give a cause or mark a break in the record.
func PrintCauses(w io.Writer, zone *time.Location, all bool) func(*journal.Frame) {
	return func(f *journal.Frame) {
		for _, e := range f.Events {
			if all || e.Cause {
				at := time.UnixMicro(f.Time).In(zone).Format("2006-01-02 15:04:05.000")
				fmt.Fprintf(w, "%s  tick %-7d %s\n", at, f.Tick, ros.Printable(e.Text))
			}
		}
	}
}
