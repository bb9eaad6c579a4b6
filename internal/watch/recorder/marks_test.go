package recorder

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
)

// keyAt returns a key frame of a tree with one node, at a second and a tick.
func keyAt(second, tick int, more string) string {
	return fmt.Sprintf(`{"time":%d,"tick":%d,"tree":{"file":"/a/m.xml","nodes":[{"parent":-1}],"scopes":[{}]}%s}`+"\n", second*1e6, tick, more)
}

func changeAt(second, tick int, more string) string {
	return fmt.Sprintf(`{"time":%d,"tick":%d%s}`+"\n", second*1e6, tick, more)
}

func TestBreaksAreMarked(t *testing.T) {
	const first, second = `,"started":1`, `,"started":2`
	const running = `,"transitions":[{"node":0,"status":"RUNNING"}]`
	for name, c := range map[string]struct{ text, want string }{
		"a kill": {keyAt(1, 0, first) + changeAt(2, 50, "") + keyAt(14, 0, second),
			"14 the executor restarted without having shut down; nothing was recorded for 12s"},
		"a kill before any tick": {keyAt(1, 0, first) + keyAt(3, 0, second),
			"03 the executor restarted without having shut down; nothing was recorded for 2s"},
		"a shutdown": {keyAt(1, 0, first) + changeAt(2, 50, `,"events":[{"kind":"shut_down"}]`) + keyAt(2, 50, first) + keyAt(14, 0, second),
			"14 the executor restarted; nothing was recorded for 12s"},
		"a clock set back": {keyAt(9, 0, "") + keyAt(3, 0, ""), "03 the executor restarted; its clock had been set back"},
		"a new file":       {keyAt(1, 9, first+running) + journal.Header + keyAt(1, 9, first+running), ""},
		"drops, counted anew after a restart": {keyAt(1, 0, first) + keyAt(2, 5, first+`,"dropped":7`) + keyAt(3, 0, second+`,"dropped":2`),
			"02 7 frames were dropped before this|03 the executor restarted without having shut down; nothing was recorded for 1s|" +
				"03 2 frames were dropped before this"},
		"damage": {keyAt(1, 0, first) + "{oops\n" + changeAt(2, 1, "") + keyAt(5, 9, first),
			"05 the recording is damaged at r:3; lines skipped before this: 2"},
		"damage to the end": {keyAt(1, 0, first) + "{oops\n" + changeAt(2, 1, "") + changeAt(7, 2, ""),
			"07 the recording is damaged at r:3; lines skipped before this: 3"},
		"a restart in the first release": {keyAt(1, 0, "") + changeAt(2, 50, running) + keyAt(5, 0, ""),
			"05 the executor restarted; nothing was recorded for 3s"},
		"a reload in the first release": {keyAt(1, 0, "") + changeAt(2, 50, running) + keyAt(2, 50, ""),
			"02 the tree was reloaded from m.xml"},
		"a new file in the first release": {keyAt(1, 0, "") + changeAt(2, 50, running) + keyAt(2, 50, running), ""},
	} {
		// The second round reads a copy of what the first gave, which must not be marked twice.
		text := journal.Header + c.text
		for round := range 2 {
			var marks []string
			copied := []byte(journal.Header)
			_, err := read("r", strings.NewReader(text), func(f *journal.Frame) {
				copied = f.AppendLine(copied)
				for _, e := range f.Events {
					if e.Cause {
						marks = append(marks, time.UnixMicro(f.Time).Format("05 ")+e.Text)
					}
				}
			})
			if got := strings.Join(marks, "|"); got != c.want || err != nil {
				t.Errorf("%s, round %d: %v\ngot  %s\nwant %s", name, round, err, got, c.want)
			}
			text = string(copied)
		}
	}
}

func TestAnOldHaltIsNotGivenToALaterEnd(t *testing.T) {
	text := journal.Header + keyAt(1, 0, "") +
		changeAt(2, 50, `,"run":{"state":"running","halt":"battery"},"events":[{"kind":"halted","by":3,"text":"battery"}]`) +
		changeAt(3, 99, `,"run":{"state":"idle","cause":"e-stop","halt":"battery"},"events":[{"kind":"run_ended"}]`)
	var halts []journal.LastHalt
	_, err := read("r", strings.NewReader(text), func(f *journal.Frame) { halts = append(halts, f.Run.LastHalt) })
	if got, want := fmt.Sprint(halts), "[{ 0 0 0} {battery 2000000 0 3} { 0 0 0}]"; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
