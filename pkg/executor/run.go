package executor

import (
	"errors"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// State is what the executor is doing.
type State uint8

// The states.
const (
	Inactive State = iota // a managed node that is not active, or a node that is shutting down
	Idle
	Waiting // to start or resume a run
	Running
	Paused
	Stopping // idle, paused or inactive, once the halted goals have ended
)

func (s State) String() string {
	return [...]string{"inactive", "idle", "waiting", "running", "paused", "stopping"}[s]
}

// progress is how far the tree has come in the run that the executor is waiting for, running or has paused.
type progress uint8

const (
	unticked  progress = iota // the run was asked for, and has had no tick
	repeating                 // the same, but it was on_finish that asked
	underway                  // the tree has been ticked and has not finished
)

// An Ending is how a run ended.
type Ending struct {
	// Status is Idle if the run was stopped, even before it began.
	Status bt.Status
	Cause  string
	// Text is a whole sentence, with the cause.
	Text string

	decider *bt.Node
	began   ros.Monotonic
}

// Reason is what to tell whoever asked for the run: the message of the Fail that ended it, or else Text.
func (e Ending) Reason() string {
	if e.Status == bt.Failure && e.decider != nil && e.Cause != "" && e.Cause == e.decider.FailureMessage() {
		return e.Cause
	}
	return e.Text
}

// result is the status as ~/status gives it, and "" if no run has ended.
func (e Ending) result() string {
	switch {
	case e.Text == "":
		return ""
	case e.Status == bt.Idle:
		return "STOPPED"
	}
	return e.Status.String()
}

// A run is the executor's state machine. It only says which changes are allowed; control.go carries
// out what goes with each.
type run struct {
	state    State // never Stopping
	progress progress

	number     uint64 // of the runs that were worth reporting
	began      ros.Monotonic
	sentGoal   bool
	turnedAway uint64 // the runtime's count after the first tick, in which no call can fail
	last       Ending
}

// exists reports whether there is a run: waiting, running or paused.
func (r *run) exists() bool { return r.state != Idle && r.state != Inactive }

func (r *run) request(now ros.Monotonic) error {
	switch r.state {
	case Inactive:
		return errors.New("the node is not active")
	case Paused:
		return errors.New("the run is paused; resume or stop it")
	case Waiting, Running:
		return errors.New("the tree is already " + r.state.String())
	}
	r.state, r.progress, r.began = Waiting, unticked, now
	return nil
}

func (r *run) pause() error {
	if !r.exists() {
		return errors.New("there is no run to pause")
	}
	r.state = Paused
	return nil
}

func (r *run) resume() error {
	if r.state != Paused {
		return errors.New("the run is not paused")
	}
	r.state = Waiting
	return nil
}

// firstTick notes the tick that begins a run, and reports whether that run is news. A repeat that
// ends in that tick just as the last run did is not: a held e-stop would otherwise fill the log.
func (r *run) firstTick(status bt.Status, decider *bt.Node, abort error) (news bool) {
	sameEnd := status == r.last.Status && decider == r.last.decider && (abort == nil || abort.Error() == r.last.Cause)
	news = r.progress != repeating || !sameEnd
	r.progress, r.sentGoal = underway, false
	if news {
		r.number++
	}
	return news
}

// repeat follows a run that has ended with the next.
func (r *run) repeat(now ros.Monotonic) { r.progress, r.began = repeating, now }

// end follows a run that has ended with none.
func (r *run) end() { r.state, r.progress = Idle, unticked }

// A starter is what may start a run without a call of ~/start.
type starter uint8

const (
	byAutostart starter = iota // loading a tree does, if the parameter says so
	byOperator                 // nothing does: ~/stop was the last word, or the last process crashed
	byDirector                 // an extension does, and ~/start does not
)
