package executor

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

const (
	// A goal or request that is ready to leave is saved at once. These are the shortest times between
	// saves for a step that has begun or ended, and for any other change.
	stepSaveGap  = 50 * time.Millisecond
	otherSaveGap = time.Second
	// saveWait is the longest that a stop, a pause or a shutdown waits for the disk.
	saveWait = time.Second
)

// keeperStage is how far the keeper has come.
type keeperStage uint8

const (
	notKeeping keeperStage = iota // state_file is not set, or the process has panicked
	recovering                    // what the last process left has not been taken over, so nothing is saved
	keeping
)

// A keeper saves the run to state_file, one save at a time. recover.go reads it back.
type keeper struct {
	stage    keeperStage
	store    statefile.Store
	found    *statefile.State // while recovering; nil if there was none
	launched Source

	saving  bool
	savedAt ros.Monotonic // when the last save began
	due     ros.Monotonic // of the next; Never while nothing has changed
	fault   error         // of the last save
	summary summary       // as of the last turn
	writes  uint64        // to the blackboards, as of the last look
	lookAt  ros.Monotonic // when to look for changes that nothing announces

	// resumesItself is set while a recovered run waits only for its steps to be accounted for.
	resumesItself bool
}

// A summary is what is compared in each turn, because any change of it must be saved promptly.
type summary struct {
	program                *Program
	state                  State
	progress               progress
	starter                starter
	exit                   exitStage
	cleaningUp             bool
	asked, unknown, losses int
}

// changed asks for a save, no sooner than a gap after the last.
func (k *keeper) changed(gap time.Duration) {
	if k.stage == keeping {
		k.due = min(k.due, k.savedAt.Add(gap))
	}
}

// keep ends each turn. Only taking the state happens here, after any cancel has left; encoding and
// writing it do not hold up the loop.
func (e *Executor) keep() {
	k := &e.keeper
	if k.stage != keeping {
		return
	}
	e.followRecovery()
	now := e.node.Now()
	s := summary{
		program: e.program, state: e.run.state, progress: e.run.progress, starter: e.starter, exit: e.exit.stage,
		cleaningUp: e.runtime.CleaningUp(), losses: e.runtime.Losses(),
	}
	s.asked, s.unknown = e.runtime.Interrupted()
	if s != k.summary {
		k.summary = s
		k.changed(0)
	}
	if e.runtime.Unsaved() != 0 && !k.saving {
		k.changed(0)
	}
	if now >= k.lookAt {
		k.lookAt = now.Add(otherSaveGap)
		e.lookForChanges()
	}
	if !k.saving && now >= k.nextSave() {
		e.save(now)
	}
}

// nextSave is when the save that is due may begin. One that has failed is not tried again at once.
func (k *keeper) nextSave() ros.Monotonic {
	if k.fault != nil {
		return k.savedAt.Add(otherSaveGap)
	}
	return k.due
}

func (k *keeper) deadline() ros.Monotonic {
	switch {
	case k.stage != keeping:
		return ros.Never
	case k.saving:
		return k.lookAt
	}
	return min(k.lookAt, k.nextSave())
}

// lookForChanges notices entries that were written and timers that have run on.
func (e *Executor) lookForChanges() {
	tree := e.Tree()
	if tree == nil {
		return
	}
	var writes uint64
	for _, board := range tree.Blackboards() {
		for _, entry := range board.Entries() {
			writes += entry.Writes()
		}
	}
	if _, timing := tree.Deadline(); timing || e.runtime.StreamsRunDown() || writes != e.keeper.writes {
		e.keeper.writes = writes
		e.keeper.changed(0)
	}
}

func (e *Executor) save(now ros.Monotonic) {
	k, number := &e.keeper, e.runtime.Unsaved()
	k.saving, k.savedAt, k.due = true, now, ros.Never
	k.store.Save(e.node, e.state(), func(err error) {
		switch {
		case err == nil && k.fault != nil:
			e.log.Info("state_file can be written again")
		case err != nil && k.fault == nil:
			e.log.Error("state_file cannot be written, so no goal or request leaves until it can: " + err.Error())
		}
		e.status.changed = e.status.changed || (err == nil) != (k.fault == nil)
		k.saving, k.fault = false, err
		if err == nil {
			e.runtime.Saved(number)
		}
	})
}

// settled reports whether someone who has waited since a time for a stop or a pause may be answered.
func (k *keeper) settled(since, now ros.Monotonic) bool {
	return k.stage != keeping || k.fault != nil || !k.saving && k.due == ros.Never || now >= since.Add(saveWait)
}

// state returns what a process after this one must know. It shares nothing that the loop changes.
func (e *Executor) state() *statefile.State {
	s := &statefile.State{
		Orderly:    e.exit.stage != living && !e.runtime.CleaningUp(),
		Held:       e.operatorHolds,
		Publishers: e.runtime.MissedPublishers(),
	}
	if e.program == nil || s.Orderly {
		return s
	}
	program := e.program
	s.Tree = &statefile.Tree{
		Name: program.Name, Fingerprint: program.fingerprint, Chosen: program.chosenAs,
		Launched: storedSource(e.keeper.launched), Source: storedSource(e.source(nil)),
		Run: statefile.NoRun, Number: e.run.number,
		Steps: e.runtime.Steps(), CleanUps: e.runtime.OwedCleanUps(nil),
	}
	if e.run.progress == underway {
		s.Tree.Run = statefile.Underway
	} else if e.run.exists() {
		s.Tree.Run = statefile.Asked
	}
	checkpoint := program.Tree.Checkpoint()
	for _, n := range checkpoint.Nodes {
		stored := statefile.Node{ID: n.ID, Status: n.Status.String()}
		for _, value := range n.Kept {
			stored.Kept = append(stored.Kept, statefile.Value{Value: value})
		}
		s.Tree.Nodes = append(s.Tree.Nodes, stored)
	}
	for _, entry := range checkpoint.Entries {
		if entry.Board != 0 || entry.Value != program.data[entry.Key] {
			s.Tree.Entries = append(s.Tree.Entries, storedEntry(entry.Board, entry.Key, entry.Value))
		}
	}
	for _, l := range e.blackboard.loans {
		s.Tree.Loans = append(s.Tree.Loans, storedEntry(0, l.key, l.before))
	}
	return s
}

func storedEntry(board int, key string, value script.Value) statefile.Entry {
	return statefile.Entry{Board: board, Key: key, Value: statefile.Value{Value: value}}
}

func storedSource(s Source) statefile.Source {
	return statefile.Source{TreeFile: s.TreeFile, MainTree: s.MainTree, LeavesFiles: s.LeavesFiles, DataFiles: s.DataFiles}
}

// fingerprint is the same for two trees exactly when their nodes and attributes are, wherever and
// however their files were written.
func fingerprint(tree *bt.Tree) string {
	hash := sha256.New()
	for n := range tree.Nodes() {
		fmt.Fprintf(hash, "%q %q %d", n.Tag(), n.Name(), n.NumChildren())
		for _, a := range n.Attrs() {
			fmt.Fprintf(hash, " %q=%q", a.Name, a.Value)
		}
		fmt.Fprintln(hash)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
