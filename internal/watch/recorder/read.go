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

// maxLine is the longest frame that Read accepts: the key frame of several hundred thousand nodes.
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

// ReadFile reads the recording at path, after its older half if there is one. See Read.
func ReadFile(path string, visit func(*journal.Frame)) (damage []error, err error) {
	names := []string{path}
	if hasHeader(path + olderSuffix) {
		names = []string{path + olderSuffix, path}
	}
	for _, name := range names {
		f, err := os.Open(name)
		// A recorder killed just as it changed files leaves the newer one missing or empty.
		if len(names) > 1 && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, source.Pos{File: name}.Errorf("%v", pathErr.Err)
		}
		more, err := Read(name, f, visit)
		_ = f.Close()
		if err != nil && (len(names) == 1 || !errors.Is(err, errEmpty)) {
			return nil, err
		}
		damage = append(damage, more...)
	}
	return damage, nil
}

var errEmpty = errors.New("the recording is empty")

// Read visits the valid frames in r. After a damaged line, which it reports, it skips to the next key
// frame. An unfinished last line is no damage: a killed recorder leaves one.
func Read(name string, r io.Reader, visit func(*journal.Frame)) (damage []error, err error) {
	lines := bufio.NewScanner(unmarked(r))
	lines.Buffer(nil, maxLine)
	pos := source.Pos{File: name}
	var tree *journal.Tree
	var last error // the problem with the latest line
	skipping := false
	for lines.Scan() {
		pos.Line++
		line := bytes.TrimSpace(lines.Bytes())
		if pos.Line == 1 || bytes.HasPrefix(line, []byte(`{"format":`)) { // files may have been joined
			if err := checkHeader(pos, parseHeader(line)); err != nil {
				return nil, err
			}
			continue
		}
		if len(line) == 0 {
			continue
		}
		if last != nil {
			damage, last = append(damage, last), nil
		}
		var f journal.Frame
		err := json.Unmarshal(line, &f)
		if err == nil {
			err = f.Validate(tree)
		}
		if err != nil {
			if !skipping {
				last = pos.Errorf("damaged, skipped up to the next key frame: %v", err)
			}
			tree, skipping = nil, true
			continue
		}
		if f.Tree != nil {
			tree, skipping = f.Tree, false
		}
		visit(&f)
	}
	pos.Line++
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, pos.Errorf("the line is longer than the limit of %d MiB", maxLine>>20)
	case err != nil:
		return nil, pos.Errorf("%v", err)
	case pos.Line == 1:
		return nil, fmt.Errorf("%v: %w", pos, errEmpty)
	}
	return damage, nil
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
