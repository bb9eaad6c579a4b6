package statefile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/pkg/ros"
)

// A Store holds one State.
type Store interface {
	// Read returns what was last saved, or nil if there is nothing.
	Read() ([]byte, error)
	// SetAside moves that out of the way for good, and says where to.
	SetAside() (where string, err error)
	// Save replaces it without blocking, and calls done from the node's Spin. After an error the
	// earlier contents are still there. Only one Save is underway at a time.
	Save(node *ros.Node, state *State, done func(error))
	Close() error
}

// A file is a Store on disk.
type file struct {
	path string
	lock *os.File
	last []byte // the contents, so that equal ones are not written again
}

// Open returns the store at a path. Only one process at a time can have it.
func Open(path string) (Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(path+".lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is in use by another executor: %w", path, err), lock.Close())
	}
	f := &file{path: path, lock: lock}
	// A process that was killed while it wrote has left its unfinished file there.
	if err := errors.Join(os.RemoveAll(f.scratch()), os.Mkdir(f.scratch(), 0o700)); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return f, nil
}

// scratch is the folder in which the next contents are written.
func (f *file) scratch() string { return f.path + ".tmp" }

func (f *file) Read() ([]byte, error) {
	data, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (f *file) SetAside() (string, error) {
	for i := 1; ; i++ {
		where := fmt.Sprintf("%s.aside-%d", f.path, i)
		if _, err := os.Lstat(where); errors.Is(err, fs.ErrNotExist) {
			return where, os.Rename(f.path, where)
		} else if err != nil {
			return "", err
		}
	}
}

func (f *file) Save(node *ros.Node, state *State, done func(error)) {
	var err error
	node.Background(func(func(func())) { err = f.write(state) }, func() { done(err) })
}

// write returns once the new contents would outlast a power cut.
func (f *file) write(state *State) error {
	data, err := state.Encode()
	if err != nil || bytes.Equal(data, f.last) {
		return err
	}
	f.last = nil
	if err := renameio.WriteFile(f.path, data, 0o600, renameio.WithTempDir(f.scratch())); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(f.path))
	if err != nil {
		return err
	}
	if err := errors.Join(folder.Sync(), folder.Close()); err != nil {
		return err
	}
	f.last = data
	return nil
}

func (f *file) Close() error { return errors.Join(os.RemoveAll(f.scratch()), f.lock.Close()) }

// Memory is a Store for scenarios and simulations. It outlasts the executors that use it.
type Memory struct {
	Data  []byte
	Aside [][]byte
	// Delay is how long a Save takes, on the node's clock. A process that is killed meanwhile has
	// saved nothing.
	Delay time.Duration
	// Fault, while it is set, is the error of every Save.
	Fault error
}

// Read implements Store.
func (m *Memory) Read() ([]byte, error) { return m.Data, nil }

// SetAside implements Store.
func (m *Memory) SetAside() (string, error) {
	m.Aside, m.Data = append(m.Aside, m.Data), nil
	return "memory", nil
}

// Save implements Store.
func (m *Memory) Save(node *ros.Node, state *State, done func(error)) {
	node.After(m.Delay, func() {
		data, err := state.Encode()
		if err = errors.Join(err, m.Fault); err == nil {
			m.Data = data
		}
		done(err)
	})
}

// Close implements Store.
func (m *Memory) Close() error { return nil }
