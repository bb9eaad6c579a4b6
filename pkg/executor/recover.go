package executor

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// openState reads state_file, if that is set, before any tree is loaded.
func (e *Executor) openState() (err error) {
	k, path := &e.keeper, ros.ParamAs[string](e.node.Params(), "state_file")
	if path == "" {
		return nil
	}
	k.store = e.options.State
	if k.store == nil {
		k.store, err = statefile.Open(path)
	}
	var data []byte
	if err == nil {
		data, err = k.store.Read()
	}
	if err != nil {
		return fmt.Errorf("parameter state_file: %w", err)
	}
	k.stage, k.launched, k.due = recovering, e.source(nil), ros.Never
	e.runtime.KeepRecords()
	if data == nil {
		return nil
	}
	if k.found, err = statefile.Decode(data); err != nil {
		return e.setAside(err)
	}
	e.runtime.RememberPublishers(k.found.Publishers)
	return nil
}

// setAside keeps what cannot be recovered for a person to look at. No run starts by itself then,
// since it might do again what the lost one had done.
func (e *Executor) setAside(why error) error {
	e.keeper.found = &statefile.State{Orderly: true, Held: true}
	where, err := e.keeper.store.SetAside()
	if err != nil {
		return fmt.Errorf("state_file cannot be used (%w), or set aside: %w", why, err)
	}
	e.log.Error(fmt.Sprintf("state_file was set aside as %s, since %v", where, why))
	return nil
}

// recoverState takes over what the last process left. It is called when the node first becomes
// active, with the tree that the parameters name loaded and no run.
func (e *Executor) recoverState() error {
	k := &e.keeper
	if k.stage != recovering {
		return nil
	}
	if k.found != nil && k.found.Tree != nil {
		if why := e.recoverTree(k.found.Tree); why != nil {
			if err := e.setAside(why); err != nil {
				return err
			}
		}
	}
	found := k.found
	k.stage, k.found = keeping, nil
	k.changed(0)
	if found == nil {
		return nil
	}
	e.operatorHolds = found.Held
	switch {
	case e.run.exists():
		e.comeBackPaused(found.Held)
	case found.Held:
		e.holdStart("the node stays idle, as state_file says; call " + e.node.FullName() + "/start to run the tree")
	case !found.Orderly:
		e.holdStart("the last process died with no run to go on with; call " + e.node.FullName() + "/start to run the tree")
	}
	return nil
}

// recoverTree loads the tree of a stored state and puts it into that state, or says why it cannot.
func (e *Executor) recoverTree(stored *statefile.Tree) error {
	if err := e.loadStoredTree(stored); err != nil {
		return fmt.Errorf("its tree %s cannot be loaded: %w", stored.Name, err)
	}
	program := e.program
	if program == nil || program.fingerprint != stored.Fingerprint {
		return fmt.Errorf("it belongs to another tree, or to %s before it was changed", stored.Name)
	}
	checkpoint, err := checkpointOf(stored, program)
	for _, id := range stored.CleanUps {
		if id < 0 || id >= program.Tree.Len() || program.Tree.Node(id).CleanUp() == nil {
			err = fmt.Errorf("node %d of the tree is no Finally", id)
		}
	}
	if err = errors.Join(err, e.runtime.CheckSteps(stored.Steps)); err == nil {
		err = program.Tree.Recover(checkpoint, e.node.Elapsed().Sub(0))
	}
	if err != nil {
		return fmt.Errorf("it does not fit %s as its leaves are now: %w", stored.Name, err)
	}
	e.runtime.RecoverSteps(stored.Steps)
	e.warn(e.runtime.OweCleanUps(stored.CleanUps))
	for _, l := range stored.Loans {
		e.blackboard.loans = append(e.blackboard.loans, loan{l.Key, l.Value.Value})
	}
	e.run.number = stored.Number
	switch stored.Run {
	case statefile.Underway:
		e.run.state, e.run.progress = Paused, underway
	case statefile.Asked:
		e.run.state = Paused
	}
	return nil
}

// loadStoredTree follows the last process to the tree that it had switched to, or that a goal had
// chosen, provided that this one was launched as that one was.
func (e *Executor) loadStoredTree(stored *statefile.Tree) error {
	same := func(a, b statefile.Source) bool { return fmt.Sprintf("%q", a) == fmt.Sprintf("%q", b) }
	if same(stored.Launched, storedSource(e.source(nil))) && !same(stored.Launched, stored.Source) {
		s, starter := stored.Source, e.starter
		if starter == byAutostart {
			e.starter = byOperator // the tree must not start as it is loaded
		}
		err := e.node.Params().Set(
			ros.Setting{Name: "tree_file", Value: s.TreeFile}, ros.Setting{Name: "main_tree", Value: s.MainTree},
			ros.Setting{Name: "leaves_files", Value: append([]string{}, s.LeavesFiles...)},
			ros.Setting{Name: "data_files", Value: append([]string{}, s.DataFiles...)},
		)
		e.starter = starter
		if err != nil {
			return err
		}
	}
	if stored.Chosen == "" || e.director == nil {
		return nil
	}
	l := e.director.newLoading(stored.Chosen)
	l.work(func(build func()) { build() })
	if l.err != nil || l.program == nil {
		return l.err
	}
	l.program.chosenAs = stored.Chosen
	e.director.Switch(l.program)
	return nil
}

func checkpointOf(stored *statefile.Tree, program *Program) (c bt.Checkpoint, err error) {
	for _, n := range stored.Nodes {
		state := bt.NodeState{ID: n.ID}
		for state.Status.String() != n.Status {
			if state.Status == bt.Skipped {
				return c, fmt.Errorf("%q is no status", n.Status)
			}
			state.Status++
		}
		for _, value := range n.Kept {
			state.Kept = append(state.Kept, value.Value)
		}
		c.Nodes = append(c.Nodes, state)
	}
	// What the run has not changed of the data files is read from them again.
	for _, key := range slices.Sorted(maps.Keys(program.data)) {
		c.Entries = append(c.Entries, bt.EntryState{Key: key, Value: program.data[key]})
	}
	for _, entry := range stored.Entries {
		c.Entries = append(c.Entries, bt.EntryState{Board: entry.Board, Key: entry.Key, Value: entry.Value.Value})
	}
	return c, nil
}

func (e *Executor) comeBackPaused(byOperator bool) {
	k := &e.keeper
	k.resumesItself = !byOperator && ros.ParamAs[bool](e.node.Params(), "resume_after_crash")
	text := "paused: the last process died in a run of " + e.program.Name
	if running := interruptedLeaves(e.program.Tree); running != nil {
		text += ", at " + strings.Join(running, ", ")
	}
	if !k.resumesItself {
		text += "; call " + e.node.FullName() + "/resume to go on"
	}
	e.announce(zap.WarnLevel, RunPaused, text)
}

func interruptedLeaves(tree *bt.Tree) (names []string) {
	for n := range tree.Nodes() {
		if n.Status() == bt.Running && n.NumChildren() == 0 {
			names = append(names, n.Name())
		}
	}
	return names
}

// followRecovery resumes a run under resume_after_crash once every interrupted step is accounted
// for, and keeps it paused for an operator if one cannot be.
func (e *Executor) followRecovery() {
	k := &e.keeper
	asked, unknown := e.runtime.Interrupted()
	if asked != k.summary.asked || unknown != k.summary.unknown {
		e.status.changed = true
	}
	switch {
	case unknown > k.summary.unknown:
		k.resumesItself = false
		if e.run.exists() {
			e.warn(e.run.pause())
		}
		e.announce(zap.ErrorLevel, RunWaiting, strings.Join(e.runtime.DescribeInterrupted(), "; "))
	case k.resumesItself && (!e.Paused() || e.operatorHolds):
		k.resumesItself = false
	case k.resumesItself && asked == 0:
		k.resumesItself = false
		e.warn(e.Resume())
	}
}

// SettleStep takes an operator's word on a step that a crash has left in doubt: that it was done,
// or that it must be made again. It returns a sentence that says so.
func (e *Executor) SettleStep(done bool) (string, error) {
	leaf, err := e.runtime.SettleStep(done)
	if err != nil {
		return "", err
	}
	words := leaf + " will be started again"
	if done {
		words = leaf + " counts as done"
	}
	e.log.Warn(words + ", on an operator's word")
	return words, nil
}
