//go:build linux

package realtime

import (
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func affinity(t *testing.T) (set unix.CPUSet) {
	t.Helper()
	if err := unix.SchedGetaffinity(self, &set); err != nil {
		t.Fatal(err)
	}
	return set
}

func expectPriority(t *testing.T, want uint32) {
	t.Helper()
	ids, err := threads()
	if err != nil || len(ids) < 2 {
		t.Fatalf("threads %v: %v", ids, err)
	}
	for _, id := range ids {
		if attr, err := unix.SchedGetAttr(id, 0); err == nil && attr.Priority != want {
			t.Errorf("thread %d has priority %d, want %d", id, attr.Priority, want)
		}
	}
}

func TestPriorityReachesEveryThread(t *testing.T) {
	leave, err := Enter(Options{Priority: 10})
	if err != nil && strings.Contains(err.Error(), "ulimit -r") {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	for range 8 { // each of these keeps a thread, so new ones start
		locked := make(chan struct{})
		go func() {
			runtime.LockOSThread()
			close(locked)
			<-t.Context().Done()
		}()
		<-locked
	}
	expectPriority(t, 10)
	leave()
	expectPriority(t, 0)
}

func TestPinning(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, cpu := affinity(t), 0
	for !before.IsSet(cpu) {
		cpu++
	}
	leave, err := Enter(Options{CPUs: []int{cpu}})
	if err != nil {
		t.Fatal(err)
	}
	if set := affinity(t); set.Count() != 1 || !set.IsSet(cpu) {
		t.Errorf("pinned to %v, want CPU %d", set, cpu)
	}
	leave()
	for _, opts := range []Options{{Priority: -1}, {Priority: 100}, {CPUs: []int{-1}}, {CPUs: []int{cpu, 1000}}, {CPUs: []int{1 << 30}}} {
		if _, err := Enter(opts); err == nil {
			t.Errorf("%+v was accepted", opts)
		}
	}
	if affinity(t) != before {
		t.Error("the thread is still pinned")
	}
}
