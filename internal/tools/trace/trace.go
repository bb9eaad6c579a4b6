// Package trace ticks a tree without ROS, on a virtual clock, and prints what its leaves did.
//
// A Tracer makes stubs that stand in for leaves (stub.go), ticks a tree that is built with them,
// and prints the run in one of the formats of format.go.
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

// A Tracer ticks a tree. Set its fields before building the tree.
type Tracer struct {
	Ticks     int           // also past the end of a run, which then starts again
	HaltAfter []int         // the ticks, counted from 1, after which the whole tree is halted
	Period    time.Duration // the virtual time from one tick to the next
	Format    Format

	leaves []string // what the stubs did in the current tick
}

// Run ticks a tree and prints the run. If a node aborts a tick, Run stops there with its error.
func (t *Tracer) Run(w io.Writer, tree *bt.Tree) error {
	r := run{Tracer: t, tree: tree, out: bufio.NewWriter(w), halts: slices.Compact(slices.Sorted(slices.Values(t.HaltAfter)))}
	var err error
	if t.Format == Summary {
		err = r.summarize()
	} else {
		tree.OnLog(func(_ *bt.Node, level, text string) { r.messages = append(r.messages, message{level, text}) })
		err = r.list()
	}
	if err != nil {
		err = fmt.Errorf("%w (in tick %d)", err, r.tick)
	}
	return errors.Join(err, r.out.Flush())
}

type run struct {
	*Tracer
	tree     *bt.Tree
	out      *bufio.Writer
	halts    []int     // those still to come
	messages []message // of the current tick
	tick     int
	totals   [bt.Skipped + 1]int
}

// advance ticks up to the tick last or the next halt, whichever comes first.
func (r *run) advance(last int) (status bt.Status, err error) {
	halt := len(r.halts) > 0 && r.halts[0] <= last
	if halt {
		last, r.halts = r.halts[0], r.halts[1:]
	}
	for r.tick < last && err == nil {
		status, err = r.tree.Tick(time.Duration(r.tick) * r.Period)
		r.tick++
		r.totals[status]++
	}
	if halt && err == nil {
		err = r.tree.Halt()
	}
	return status, err
}

func (r *run) summarize() error {
	start := time.Now()
	for r.tick < r.Ticks {
		if _, err := r.advance(r.Ticks); err != nil {
			return err
		}
	}
	r.printTotals(time.Since(start))
	return nil
}

func (r *run) list() error {
	for r.tick < r.Ticks {
		r.leaves, r.messages = r.leaves[:0], r.messages[:0]
		status, err := r.advance(r.tick + 1)
		if err := errors.Join(err, r.printTick(status)); err != nil {
			return err
		}
	}
	return r.printBlackboard()
}
