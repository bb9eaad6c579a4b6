//go:build linux

package realtime

import (
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/wiretest"
	"github.com/btexec/btexec/pkg/dds"
)

func TestMain(m *testing.M) { wiretest.Main(m) }

func priority(t *testing.T, thread int) int {
	t.Helper()
	attr, err := unix.SchedGetAttr(thread, 0)
	if err != nil {
		t.Fatal(err)
	}
	return int(attr.Priority)
}

func affinity(t *testing.T) (set unix.CPUSet) {
	t.Helper()
	if err := unix.SchedGetaffinity(self, &set); err != nil {
		t.Fatal(err)
	}
	return set
}

func TestPriorityReachesTheMiddleware(t *testing.T) {
	for _, vendor := range dds.Vendors() {
		t.Run(vendor.RMW(), func(t *testing.T) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			wiretest.New(t, vendor).Open(t)
			wiretest.Eventually(t, "the middleware's threads", func() bool { return len(middlewareThreads()) >= 3 })
			threads := middlewareThreads()
			leave, err := Enter(Options{Priority: 10})
			if err != nil && strings.Contains(err.Error(), "ulimit -r") {
				t.Skip(err)
			} else if err != nil {
				t.Fatal(err)
			}
			expect := func(own, others int) {
				if got := priority(t, self); got != own {
					t.Errorf("the tick thread has priority %d, want %d", got, own)
				}
				for _, thread := range threads {
					if got := priority(t, thread); got != others {
						t.Errorf("thread %d has priority %d, want %d", thread, got, others)
					}
				}
			}
			expect(10, 9)
			leave()
			expect(0, 0)
		})
	}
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
