// Package trace ticks a tree without ROS, on a virtual clock, and prints what its leaves did.
//
// A Stub (stub.go) stands in for a leaf, Run ticks, and format.go has the ways to print a run.
package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/bt"
)

// Options say how to tick a tree.
type Options struct {
	Ticks     int           // also past the end of a run, which then starts again
	HaltAfter []int         // the ticks, counted from 1, after which the whole tree is halted
	Period    time.Duration // the virtual time from one tick to the next
	Format    Format
}

// Run ticks a tree and prints the run. If a node aborts a tick, Run stops there with its error.
func Run(w io.Writer, tree *bt.Tree, opts Options) error {
	r := runner{Options: opts, tree: tree, out: bufio.NewWriter(w)}
	r.HaltAfter = slices.Compact(slices.Sorted(slices.Values(opts.HaltAfter)))
	var err error
	if opts.Format == Summary {
		err = r.summarize()
	} else {
		err = r.list()
	}
	if err != nil {
		err = fmt.Errorf("%w (in tick %d)", err, r.tick)
	}
	return errors.Join(err, r.out.Flush())
}

type runner struct {
	Options
	tree   *bt.Tree
	out    *bufio.Writer
	tick   int
	totals [bt.Skipped + 1]int
	leaves []string // what the current tick did, for list
}

// tickTo ticks up to and including the tick last.
func (r *runner) tickTo(last int) (status bt.Status, err error) {
	for r.tick < last && err == nil {
		status, err = r.tree.Tick(time.Duration(r.tick) * r.Period)
		r.tick++
		r.totals[status]++
	}
	return status, err
}

func (r *runner) summarize() error {
	start := time.Now()
	for _, halt := range r.HaltAfter {
		if _, err := r.tickTo(min(halt, r.Ticks)); err != nil {
			return err
		}
		if halt <= r.Ticks {
			if err := r.tree.Halt(); err != nil {
				return err
			}
		}
	}
	if _, err := r.tickTo(r.Ticks); err != nil {
		return err
	}
	r.printTotals(time.Since(start))
	return nil
}

func (r *runner) list() error {
	r.tree.Record(nil)
	for r.tick < r.Ticks {
		r.leaves = r.leaves[:0]
		status, err := r.tickTo(r.tick + 1)
		r.noteLeaves()
		if _, halt := slices.BinarySearch(r.HaltAfter, r.tick); halt && err == nil {
			err = r.tree.Halt()
			r.noteLeaves()
		}
		if err := errors.Join(err, r.printTick(status)); err != nil {
			return err
		}
	}
	return r.printBlackboard()
}

// noteLeaves takes down what the leaves that are not built in have just done.
func (r *runner) noteLeaves() {
	for _, e := range r.tree.Events() {
		if m := e.Node.Manifest(); m.Kind.IsLeaf() && !m.Builtin() {
			r.leaves = append(r.leaves, Describe(m.Tag, e))
		}
	}
}
