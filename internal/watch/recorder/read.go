package recorder

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/source"
)

// maxLine is the longest frame that a Reader accepts: the key frame of several hundred thousand nodes.
const maxLine = 128 << 20

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// current is the header that this release writes.
var current = parseHeader([]byte(journal.Header))

// parseHeader returns the zero header for any other line.
func parseHeader(line []byte) (h header) {
	_ = json.Unmarshal(line, &h)
	return h
}

// IsRecording reports whether there is a recording of any version at path.
func IsRecording(path string) bool { return hasHeader(path) || hasHeader(path+olderSuffix) }

// unmarked follows and removes a byte order mark, which an editor or a shell may have added.
func unmarked(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func hasHeader(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	line, _ := bufio.NewReader(unmarked(f)).ReadSlice('\n')
	return parseHeader(line).Format == current.Format
}

// A Visitor takes a valid frame, which it must not keep, and the line that it was read from. The line
// is nil if the reader has added to the frame. An error ends the reading.
type Visitor = func(f *journal.Frame, line []byte) error

// A Reader reads one recording from its start, in memory that does not grow with it. It adds an event
// wherever the record is broken; see marks.go.
type Reader struct {
	// Damaged, if set, is told of the first line of each damaged stretch.
	Damaged func(error)

	marker     marker
	read, size int64 // bytes
}

// ReadFile visits the frames of the recording at path, and returns where it is damaged.
func ReadFile(path string, visit func(*journal.Frame)) (damage []error, err error) {
	r := Reader{Damaged: func(err error) { damage = append(damage, err) }}
	err = r.ReadFile(path, Frames(visit))
	return damage, err
}

// Frames makes a Visitor of a function that needs only the frames.
func Frames(visit func(*journal.Frame)) Visitor {
	return func(f *journal.Frame, _ []byte) error {
		visit(f)
		return nil
	}
}

// Progress returns the share of the recording that ReadFile has read. A Visitor may call it.
func (r *Reader) Progress() float64 { return min(float64(r.read)/float64(max(r.size, 1)), 1) }

// ReadFile reads the recording at path, after its older half if there is one.
func (r *Reader) ReadFile(path string, visit Visitor) error {
	names := []string{path}
	if hasHeader(path + olderSuffix) {
		names = []string{path + olderSuffix, path}
	}
	// Both are opened first, since a running recorder may rename them.
	var files []*os.File
	for _, name := range names {
		f, err := os.Open(name)
		// A recorder killed just as it changed files leaves the newer one missing or empty.
		if len(names) > 1 && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return source.Pos{File: name}.Errorf("%v", pathErr.Err)
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil {
			r.size += info.Size()
		}
		files = append(files, f)
	}
	for _, f := range files {
		err := r.readLines(f.Name(), countedReader{f, &r.read}, visit)
		if err != nil && (len(names) == 1 || !errors.Is(err, errEmpty)) {
			return err
		}
	}
	return r.finish(visit)
}

type countedReader struct {
	io.Reader
	count *int64
}

func (r countedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	*r.count += int64(n)
	return n, err
}

var errEmpty = errors.New("the recording is empty")

// readLines visits the valid frames of one file. After a damaged line it skips to the next key frame.
// An unfinished last line is no damage: a killed recorder leaves one.
func (r *Reader) readLines(name string, text io.Reader, visit Visitor) error {
	lines := bufio.NewScanner(unmarked(text))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	pos := source.Pos{File: name}
	var tree *journal.Tree
	var suspect *stretch // the latest line, which is damage unless it is the last
	for lines.Scan() {
		pos.Line++
		line := bytes.TrimSpace(lines.Bytes())
		if pos.Line == 1 || bytes.HasPrefix(line, []byte(`{"format":`)) { // files may have been joined
			if err := checkHeader(pos, parseHeader(line)); err != nil {
				return err
			}
			continue
		}
		if len(line) == 0 {
			continue
		}
		if suspect != nil {
			r.beginDamage(suspect)
			suspect = nil
		}
		if r.marker.damage != nil && !bytes.Contains(line, []byte(`"tree"`)) {
			r.marker.damage.skip(line) // it cannot be a key frame
			continue
		}
		var f journal.Frame
		err := json.Unmarshal(line, &f)
		if err == nil {
			err = f.Validate(tree)
		}
		if err != nil {
			tree = nil
			if r.marker.damage != nil {
				r.marker.damage.skip(line)
			} else {
				suspect = &stretch{pos: pos, cause: err, lines: 1}
			}
			continue
		}
		if f.Tree != nil {
			tree = f.Tree
		}
		if r.marker.mark(&f) {
			line = nil
		}
		if err := visit(&f, line); err != nil {
			return err
		}
	}
	pos.Line++
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return pos.Errorf("the line is longer than the limit of %d MiB", maxLine>>20)
	case err != nil:
		return pos.Errorf("%v", err)
	case pos.Line == 1:
		return fmt.Errorf("%v: %w", pos, errEmpty)
	}
	return nil
}

func (r *Reader) beginDamage(s *stretch) {
	r.marker.damage = s
	if r.Damaged != nil {
		r.Damaged(s.pos.Errorf("damaged, skipped up to the next key frame: %v", s.cause))
	}
}

// finish marks damage that lasts to the end.
func (r *Reader) finish(visit Visitor) error {
	if f := r.marker.lastFrame(); f != nil {
		return visit(f, nil)
	}
	return nil
}

func checkHeader(pos source.Pos, h header) error {
	switch {
	case h.Format != current.Format || h.Version < 1:
		return pos.Errorf("not a btexec recording")
	case h.Version > current.Version:
		return pos.Errorf("the recording has format version %d, and this btexec reads up to %d", h.Version, current.Version)
	}
	return nil
}
