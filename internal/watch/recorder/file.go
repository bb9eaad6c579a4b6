package recorder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/watch/journal"
)

// olderSuffix marks the file that holds the older half of a recording.
const olderSuffix = ".1"

// syncInterval bounds what a power cut can take.
const syncInterval = time.Second

var errNoRoom = errors.New("the tree's state does not fit in the recording's size limit")

// file is a store on disk. It holds whole lines only, unless the process is killed in a write.
type file struct {
	path    string
	limit   int
	f       *os.File // nil until the next Write
	size    int
	synced  time.Time
	syncing atomic.Bool
}

func openFile(path string, limit int) (*file, error) {
	for _, name := range []string{path, path + olderSuffix} {
		if err := mayOverwrite(name); err != nil {
			return nil, err
		}
	}
	f := &file{path: path, limit: limit}
	// A full disk must not keep the robot from starting: Write tries again.
	if err := f.open(); err != nil && !errors.Is(err, unix.ENOSPC) && !errors.Is(err, unix.EDQUOT) {
		return nil, err
	}
	return f, nil
}

// mayOverwrite keeps a mistyped path from destroying another file.
func mayOverwrite(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() > 0 && !hasHeader(path) {
		return fmt.Errorf("%s: this exists and is not a recording, so it will not be written to", path)
	}
	return nil
}

// open locks the file and cuts off a line that a crash left unfinished.
func (f *file) open() error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return err
	}
	opened, err := os.OpenFile(f.path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if err = unix.Flock(int(opened.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return errors.Join(fmt.Errorf("%s: another process is recording to this file", f.path), opened.Close())
	}
	size, err := endOfLastLine(opened)
	if err == nil {
		err = opened.Truncate(size)
	}
	if err != nil {
		return errors.Join(err, opened.Close())
	}
	f.f, f.size = opened, int(size)
	return nil
}

func endOfLastLine(f *os.File) (int64, error) {
	end, err := f.Seek(0, io.SeekEnd)
	block := make([]byte, 1<<16)
	for end > 0 && err == nil {
		start := max(0, end-int64(len(block)))
		_, err = f.ReadAt(block[:end-start], start)
		if i := bytes.LastIndexByte(block[:end-start], '\n'); i >= 0 {
			return start + int64(i) + 1, err
		}
		end = start
	}
	return 0, err
}

func (f *file) room() int { return f.limit - max(f.size, len(journal.Header)) }

// Write appends lines, or as many as the disk takes.
func (f *file) Write(lines []byte) (int, error) {
	if f.f == nil {
		if err := f.open(); err != nil {
			return 0, err
		}
	}
	if len(lines) > f.room() {
		return 0, errNoRoom
	}
	if f.size == 0 {
		if _, err := f.append([]byte(journal.Header)); err != nil {
			return 0, err
		}
	}
	n, err := f.append(lines)
	// A busy disk can take seconds to sync, and the next write must not wait for that.
	if time.Since(f.synced) >= syncInterval && f.syncing.CompareAndSwap(false, true) {
		f.synced = time.Now()
		go func(written *os.File) {
			defer f.syncing.Store(false)
			_ = written.Sync() // it may have been rotated and closed
		}(f.f)
	}
	return n, err
}

func (f *file) append(lines []byte) (int, error) {
	n, err := f.f.WriteAt(lines, int64(f.size))
	n = bytes.LastIndexByte(lines[:n], '\n') + 1
	f.size += n
	if err != nil {
		_ = f.f.Truncate(int64(f.size)) // if this fails too, the next write covers the torn line
	}
	return n, err
}

func (f *file) rotate() error {
	if f.size <= len(journal.Header) {
		return nil // nothing to keep, and the older file is worth more
	}
	if err := os.Rename(f.path, f.path+olderSuffix); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	_ = f.Close() // every write to it has already reported its error
	f.f, f.size = nil, 0
	return nil
}

func (f *file) Close() error {
	if f.f == nil {
		return nil
	}
	// A sync still under way keeps the descriptor open, and would keep the lock with it.
	_ = unix.Flock(int(f.f.Fd()), unix.LOCK_UN)
	return errors.Join(f.f.Sync(), f.f.Close())
}
