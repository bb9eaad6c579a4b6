// Command bench measures the engine and the tools, and prints Markdown tables. `make bench` runs
// it, and docs/performance.md holds its figures and method.
//
//	ticks.go     time per tick and load time, beside BehaviorTree.CPP (peer/peer.cpp)
//	scaling.go   memory and reactive nodes as they grow; plot.go draws them
//	tools.go     check, trace, test and verify on small and large inputs; features.go has more of those
//	cdr.go       decoding and encoding messages
//	measure.go   the stopwatch and the tables
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
)

// A session holds what the sections share.
type session struct {
	btexec string
	peer   string // "" if there is none
	trees  string
	plot   string
	dir    string // for generated inputs
}

func main() {
	var s session
	flag.StringVar(&s.btexec, "btexec", "bin/btexec", "the program to time")
	flag.StringVar(&s.peer, "peer", "", "the program built from peer/peer.cpp")
	flag.StringVar(&s.trees, "trees", "bench/trees/*.xml", "the trees to tick")
	flag.StringVar(&s.plot, "plot", "", "where to write the plot of memory and reactive nodes, as SVG")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] [ticks] [scaling] [load] [tools] [cdr]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := s.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (s *session) run(chosen []string) (err error) {
	runtime.LockOSThread() // the stopwatch reads this thread's CPU time
	if s.dir, err = os.MkdirTemp("", "btexec-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(s.dir) }()
	for _, section := range []struct {
		name string
		run  func() error
	}{{"ticks", s.ticks}, {"scaling", s.scaling}, {"load", s.load}, {"tools", s.tools}, {"cdr", cdr}} {
		if len(chosen) == 0 || slices.Contains(chosen, section.name) {
			if err := section.run(); err != nil {
				return fmt.Errorf("%s: %w", section.name, err)
			}
		}
	}
	return nil
}
