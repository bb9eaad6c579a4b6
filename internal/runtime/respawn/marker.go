//go:build linux

package respawn

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// A Node is what a respawn has in common with the process that it replaces.
type Node struct {
	Domain string // ROS_DOMAIN_ID
	Name   string // with its namespace
	Tree   string // the tree file that it was started with
}

// A Marker says that a node is running.
type Marker struct {
	// Respawned is whether this process was started automatically in place of one that crashed.
	Respawned bool

	file *os.File
}

// record is the content of a marker file.
type record struct {
	Node
	Boot   string
	Origin origin
}

// Mark leaves the marker of this process, and clears away those of crashed ones that it replaces.
func Mark(node Node) (*Marker, error) {
	boot, err := bootID()
	if err != nil {
		return nil, err
	}
	own, err := ownOrigin()
	if err != nil {
		return nil, err
	}
	return mark(directory(), record{Node: node, Boot: boot, Origin: own})
}

// directory is ROS's own, or the temporary one for a user who has none. The first is better,
// since systemd's PrivateTmp empties the second at each restart.
func directory() string {
	home, _ := os.UserHomeDir() // a service may have none
	dir := cmp.Or(os.Getenv("ROS_HOME"), filepath.Join(home, ".ros"))
	if filepath.IsAbs(dir) && os.MkdirAll(dir, 0o755) == nil && unix.Access(dir, unix.W_OK) == nil {
		return dir
	}
	return os.TempDir()
}

func mark(dir string, own record) (*Marker, error) {
	prefix := fmt.Sprintf("btexec-running-%d-", os.Getuid())
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return nil, err
	}
	m := &Marker{file: file}
	if err := errors.Join(unix.Flock(int(file.Fd()), unix.LOCK_EX), json.NewEncoder(file).Encode(own)); err != nil {
		return nil, errors.Join(err, m.Remove())
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || !entry.Type().IsRegular() {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		old, crashed := readCrashed(path)
		if !crashed {
			continue
		}
		// Switching the machine on is a person's doing, so a marker counts only within one boot.
		outdated := old.Boot != own.Boot
		replaced := !outdated && old.Node == own.Node && own.Origin.respawns(old.Origin)
		m.Respawned = m.Respawned || replaced
		if replaced || outdated {
			_ = os.Remove(path) // another process may have been quicker
		}
	}
	return m, nil
}

// readCrashed reads a marker, and reports whether its process has ended.
func readCrashed(path string) (r record, crashed bool) {
	file, err := os.Open(path)
	if err != nil {
		return r, false
	}
	defer file.Close()
	unlocked := unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil
	return r, unlocked && json.NewDecoder(file).Decode(&r) == nil
}

// Remove notes that the node has exited in good order.
func (m *Marker) Remove() error { return errors.Join(os.Remove(m.file.Name()), m.file.Close()) }
