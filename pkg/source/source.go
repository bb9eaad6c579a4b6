// Package source reads the files that users write and points at places in them.
//
// ReadFile and ParseYAML are the one way in for every text format, a Walker takes YAML nodes apart,
// Locate finds files in ROS packages, and ParseDuration reads lengths of time.
// An Error is a `file:line: cause`, Errors gathers those of
// one pass, and Suggest finds the name that was probably meant.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the largest file that ReadFile accepts, in bytes.
const MaxFileSize = 16 << 20

// ReadFile returns a file's text as UTF-8, following and removing any byte order mark.
// The path is one that Locate takes.
func ReadFile(path string) ([]byte, error) {
	data, err := readLimited(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, Pos{File: path}.Errorf("%v", err)
	}
	if len(data) > MaxFileSize {
		return nil, Pos{File: path, Line: 1}.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func readLimited(path string) ([]byte, error) {
	path, err := Locate(path)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, MaxFileSize+1))
}
