package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// rounds is how often each figure is measured, in turn with those that it is compared to.
// The fastest counts, since other work on the machine only ever slows a run.
const rounds = 3

func threadNanoseconds() float64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // the clock exists on every Linux
	return float64(now.Nano())
}

// fastest returns the nanoseconds of one operation, from the fastest of 11 batches of at least
// 5 ms. repeat does the operation count times.
func fastest(repeat func(count int) error) (best float64, err error) {
	batch := func(count int) float64 {
		start := threadNanoseconds()
		if failure := repeat(count); failure != nil {
			err = failure
		}
		return threadNanoseconds() - start
	}
	count := 1
	for batch(count) < 5e6 && err == nil {
		count *= 2
	}
	best = math.Inf(1)
	for range 11 {
		best = min(best, batch(count))
	}
	return best / float64(count), err
}

// each adapts an operation that is too slow for the call to matter.
func each(operation func() error) func(int) error {
	return func(count int) (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = operation()
		}
		return err
	}
}

// command runs btexec and returns the nanoseconds of CPU that the whole process used.
func (s *session) command(args ...string) (float64, error) {
	cmd := exec.Command(s.btexec, args...)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("btexec %s: %w\n%s", strings.Join(args, " "), err, &complaint)
	}
	return float64(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()), nil
}

// write saves a generated input and returns its path.
func (s *session) write(name, text string) (string, error) {
	path := filepath.Join(s.dir, name)
	return path, os.WriteFile(path, []byte(text), 0o600)
}

func header(title string, columns ...string) {
	fmt.Printf("\n%s\n\n", title)
	row(columns...)
	fmt.Println("|---" + strings.Repeat("|--:", len(columns)-1) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// figure rounds to three digits. NaN stands for what was not measured.
func figure(x float64, unit string) string {
	if math.IsNaN(x) {
		return "-"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + unit
}

func duration(ns float64) string {
	switch {
	case ns >= float64(time.Second):
		return figure(ns/1e9, " s")
	case ns >= float64(time.Millisecond):
		return figure(ns/1e6, " ms")
	case ns >= float64(time.Microsecond):
		return figure(ns/1e3, " µs")
	}
	return figure(ns, " ns")
}

// ratio shows how many times better a figure is than the peer's, if there is a peer.
func ratio(times float64) string {
	if math.IsNaN(times) {
		return ""
	}
	return fmt.Sprintf(" (%.1fx)", times)
}
