package watchdog

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"math/bits"
	"os"

	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/ros"
)

// A duty is one thing that the watchdog must do in the executor's place. Each kind of duty is a
// field of its own, and exactly one is set.
type duty struct {
	Cancel *goal             `json:",omitempty"`
	Stop   *leaf.StopMessage `json:",omitempty"`
}

// A goal is a goal that has left, or is about to.
type goal struct {
	ID ros.GoalID
	ros.ActionNames
}

// A ledger lists duties in a file, as lines of JSON. Each line is padded to a power of two, so that
// it can be struck out and used again: a change costs one write, however many duties there are.
type ledger struct {
	file   *os.File
	size   int64
	struck map[int][]line // by length
}

// A line is the place of a duty in the file.
type line struct {
	offset int64
	length int
}

// struckOut replaces the first byte of a line whose duty is over.
const struckOut = "#"

func newLedger(file *os.File) *ledger { return &ledger{file: file, struck: map[int][]line{}} }

func (l *ledger) add(d duty) (line, error) {
	text, err := json.Marshal(d)
	if err != nil {
		return line{}, err
	}
	at := l.allocate(1 << bits.Len(uint(len(text))))
	text = append(text, bytes.Repeat([]byte(" "), at.length-len(text)-1)...)
	_, err = l.file.WriteAt(append(text, '\n'), at.offset)
	return at, err
}

func (l *ledger) allocate(length int) line {
	if free := l.struck[length]; len(free) > 0 {
		l.struck[length] = free[:len(free)-1]
		return free[len(free)-1]
	}
	at := line{offset: l.size, length: length}
	l.size += int64(length)
	return at
}

func (l *ledger) strike(at line) error {
	l.struck[at.length] = append(l.struck[at.length], at)
	_, err := l.file.WriteAt([]byte(struckOut), at.offset)
	return err
}

// readLedger returns the duties that stand. It passes over a line that the executor died in the
// middle of writing, since that line's goal never left.
func readLedger(file io.ReaderAt) ([]duty, error) {
	text, err := io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
	var duties []duty
	for line := range bytes.Lines(text) {
		var d duty
		if json.Unmarshal(line, &d) == nil {
			duties = append(duties, d)
		}
	}
	return duties, err
}
