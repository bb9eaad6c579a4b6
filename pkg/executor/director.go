package executor

import (
	"slices"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// A Director starts an executor's runs in place of autostart, on_finish and ~/start, as the server
// of an action does for each goal. A run of its own that cannot start or resume within a second of
// startup_timeout is stopped, so that the robot does not set off long after it was asked to.
type Director struct {
	executor *Executor
	ended    func(Ending)

	keys           []string // the entries that it sets
	suppliesInputs bool     // and any other that a tree reads
	choosesTrees   bool
}

// Direct hands the starting of runs to the caller, from an Extension's Attach. ended is called
// when each is over, however that came about, and may start the next.
func (e *Executor) Direct(ended func(Ending)) *Director {
	e.starter, e.director = byDirector, &Director{executor: e, ended: ended}
	return e.director
}

// Supplies names the root entries that the director will Set, so that no tree is warned of reading them.
func (d *Director) Supplies(keys ...string) { d.keys = append(d.keys, keys...) }

// SuppliesInputs is Supplies for every entry that a tree reads.
func (d *Director) SuppliesInputs() { d.suppliesInputs = true }

// Start is Executor.Start. With fresh, the tree first forgets its earlier runs: every node and
// every subtree's blackboard is as it was loaded. Root entries stay.
func (d *Director) Start(fresh bool) error {
	e := d.executor
	if err := e.Start(); err != nil {
		return err
	}
	if fresh {
		e.afterCleanUps(d.rewind)
	}
	return nil
}

func (d *Director) rewind() {
	e := d.executor
	if e.program == nil {
		return
	}
	entries := e.program.Tree.Blackboard().Entries()
	values := make([]script.Value, len(entries))
	for i, entry := range entries {
		values[i] = entry.Get()
	}
	e.program.Tree.Restore(e.program.asLoaded)
	for i, entry := range entries {
		if values[i].Kind() != script.KindNone {
			entry.Set(values[i])
		}
	}
	e.runtime.Rewind()
}

// A loan is a root entry that belongs to one run, and the value that it had before.
type loan struct {
	key    string
	before script.Value
}

func (b *blackboard) loanOf(key string) int {
	return slices.IndexFunc(b.loans, func(l loan) bool { return l.key == key })
}

// Lend writes a root entry until TakeBack. No goal leaves until a tick has seen it.
func (d *Director) Lend(key string, value script.Value) {
	b := &d.executor.blackboard
	d.Edit(func(root *bt.Blackboard) {
		if b.loanOf(key) < 0 {
			b.loans = append(b.loans, loan{key, root.Get(key)})
		}
		root.Set(key, value)
	})
}

// TakeBack gives the entries that were lent what they held before, unless a parameter has set them since.
func (d *Director) TakeBack() {
	b := &d.executor.blackboard
	d.Edit(func(root *bt.Blackboard) {
		for _, l := range b.loans {
			if l.before.Kind() == script.KindNone {
				root.Entry(l.key).Clear()
			} else {
				root.Set(l.key, l.before)
			}
		}
		b.loans = nil
	})
}

// Lasting returns a root entry as it will be after TakeBack.
func (d *Director) Lasting(key string) script.Value {
	e := d.executor
	if i := e.blackboard.loanOf(key); i >= 0 {
		return e.blackboard.loans[i].before
	}
	if e.program == nil {
		return script.Value{}
	}
	return e.program.Tree.Blackboard().Get(key)
}

// Edit changes root entries. For a run that has yet to start, that waits until the last run has
// cleaned up, which it does with its own values.
func (d *Director) Edit(change func(root *bt.Blackboard)) {
	e := d.executor
	e.betweenRuns(func() {
		if e.program != nil {
			change(e.program.Tree.Blackboard())
			e.runtime.InputsChanged()
		}
	})
}

// WhenStopped calls done once the goals that an ended run has halted have ended too, or with an
// error when one of them has not within cancel_timeout.
func (d *Director) WhenStopped(run Ending, done func(error)) { d.executor.whenStopped(run.began, done) }
