package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
)

type visitor = func(*journal.Frame, []byte) error

func open(t *testing.T, read func(visitor) error) *Recording {
	t.Helper()
	r, err := Open(Input{Read: read})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func decodeLines[T any](t *testing.T, write func(*bytes.Buffer) error) (items []T) {
	t.Helper()
	var lines bytes.Buffer
	if err := write(&lines); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines.Bytes()) {
		var item T
		if err := json.Unmarshal(line, &item); err != nil {
			t.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

// Each part, read by itself, gives the states that reading the whole recording does, and events are
// numbered across the parts.
func TestPartsOpenByThemselves(t *testing.T) {
	const ticks = 1500
	rig := journaltest.New(t, journaltest.Warehouse(1), 1)
	var truth journal.State
	was := map[uint64]string{}
	r := open(t, func(visit visitor) error {
		for f := rig.Key(); f.Tick < ticks; f = rig.Tick() {
			f.Events = append(f.Events, journal.Event{Text: fmt.Sprint(f.Tick, strings.Repeat(" ", 500)), Cause: f.Tick%10 == 0})
			if truth.Apply(f); f.Tick%100 == 0 {
				was[f.Tick] = string(truth.Key().AppendLine(nil))
			}
			if err := visit(f, nil); err != nil {
				return err
			}
		}
		return nil
	})
	if err := r.Err(); err != nil {
		t.Fatal(err)
	}
	parts, _ := r.Parts()
	type placedFrame struct {
		journal.Frame
		position
	}
	var frames [][]placedFrame
	for _, part := range parts {
		var state journal.State
		frames = append(frames, decodeLines[placedFrame](t, func(w *bytes.Buffer) error { return part.WriteFrames(w) }))
		for _, f := range frames[len(frames)-1] {
			state.Apply(&f.Frame)
			if want, ok := was[f.Tick]; ok && string(state.Key().AppendLine(nil)) != want || f.At != float64(20*f.Tick) {
				t.Fatalf("tick %d is at %v, or its state differs", f.Tick, f.At)
			}
		}
		if len(part.Marks) == 0 || len(part.Marks) > maxMarks {
			t.Errorf("a part has %d marks", len(part.Marks))
		}
	}
	if len(parts) < 3 {
		t.Fatalf("there are only %d parts", len(parts))
	}
	for _, c := range []struct {
		first, count int
		causes       bool
		step, want   int
	}{{0, ticks, false, 1, ticks}, {700, 3, false, 1, 3}, {20, 1000, true, 10, ticks/10 - 20}, {ticks, 5, false, 1, 0}} {
		events := decodeLines[placedEvent](t, func(w *bytes.Buffer) error { return r.WriteEvents(w, c.first, c.count, c.causes) })
		if len(events) != c.want {
			t.Errorf("%+v: got %d events", c, len(events))
		}
		for i, e := range events {
			if f := frames[e.Part][e.Frame]; int(f.Tick) != (c.first+i)*c.step || f.Events[0].Text != e.Text {
				t.Fatalf("%+v: event %d points at tick %d", c, i, f.Tick)
			}
		}
	}
}

// endless gives frames that do not compress, for as long as it is let.
func endless(t *testing.T) func(visitor) error {
	key := journaltest.New(t, `<Busy/>`, 1).Key()
	return func(visit visitor) error {
		noise, line := rand.NewChaCha8([32]byte{}), make([]byte, 100_000)
		err := visit(key, nil)
		for err == nil {
			_, _ = noise.Read(line)
			err = visit(new(journal.Frame), line)
		}
		return err
	}
}

func TestALongRecordingOpensAtOnceAndSpillsToANamelessFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	r := open(t, endless(t))
	parts, grown := r.Parts()
	for len(parts)*minPart < maxInMemory+2*minPart {
		<-grown
		parts, grown = r.Parts()
	}
	read := 0
	last := parts[len(parts)-1]
	err := last.frames.eachLine(func(line []byte) error {
		read += len(line)
		return nil
	})
	left, _ := os.ReadDir(folder)
	if _, onDisk := last.frames.from.(*os.File); !onDisk || err != nil || read < minPart || len(left) > 0 {
		t.Errorf("on disk %v, %d bytes read, %v, files left %v", onDisk, read, err, left)
	}
}

func TestWhatWasReadOutlastsAnError(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	r := open(t, endless(t))
	err := r.Err()
	if parts, _ := r.Parts(); len(parts) < 10 || !strings.Contains(fmt.Sprint(err), "needs room in TMPDIR") {
		t.Errorf("got %d parts and %v", len(parts), err)
	}
	if _, err := Open(Input{Read: func(visitor) error { return nil }}); !errors.Is(err, ErrNoFrames) {
		t.Errorf("with no frames: %v", err)
	}
}
