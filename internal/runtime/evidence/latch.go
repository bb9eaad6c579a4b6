package evidence

// LatchState says how the answer that the tree knows relates to the topic's newest.
type LatchState uint8

// The states of a Latch.
const (
	// Steady: the tree knows the newest answer.
	Steady LatchState = iota
	// Holding: the answer has changed since the last tick. The next tick gets that change, even if
	// the answer has changed back by then.
	Holding
	// Behind: the last tick got a change that was already over, so the tree has yet to see the
	// newest answer.
	Behind
	// Postponed: the last tick got the newest answer, and a pulse is held for the next.
	Postponed
)

// A Latch stands between a condition's messages and its ticks, so that a pulse, an answer that flips
// and flips back between two ticks, is seen by exactly one. Its answers are those that the tree
// gets, with when_unknown applied.
//
// A goal leaves only when the tree has seen the newest answers, and a topic that pulses in every
// period would never allow that. So while a goal waits, every second tick is a catch-up tick: it
// postpones a pulse that only repeats what the tick before it saw.
type Latch struct {
	state    LatchState
	newest   Answer
	baseline Answer // the newest answer as of the last tick; a change is a difference from it
	held     Answer // while Holding or Postponed
	given    Answer // to the last tick that visited the condition
}

// State returns the state.
func (l *Latch) State() LatchState { return l.state }

// Holds reports whether an answer is held for a coming tick.
func (l *Latch) Holds() bool { return l.state == Holding || l.state == Postponed }

func (l *Latch) holdsPulse() bool { return l.Holds() && l.held != l.newest }

// Observe takes the newest answer, between ticks. It reports whether the latch has begun to hold it.
func (l *Latch) Observe(newest Answer) bool {
	l.newest = newest
	if l.Holds() || newest == l.baseline {
		return false
	}
	l.state, l.held = Holding, newest
	return true
}

// Rejudged takes the answers that the same messages give after a tick has changed the condition's
// ports. That is no news from the topic, so only a pulse is still held.
func (l *Latch) Rejudged(held, newest Answer) {
	if l.Holds() && !l.holdsPulse() {
		l.state = Steady
	}
	l.held, l.newest = held, newest
}

// Take is called by a tick, and reports whether that gets the held answer rather than the newest.
func (l *Latch) Take(catchUp bool) (held bool) {
	switch {
	case catchUp && l.holdsPulse() && l.held == l.given:
		l.state = Postponed
	case !catchUp && l.state == Postponed:
		l.state = Holding
	}
	l.given = l.newest
	if l.state == Holding {
		l.given = l.held
	}
	return l.state == Holding
}

// Ticked follows every tick, whether or not it visited the condition. What the tick itself did to
// the ports is no news to it, so newest may differ from what was observed.
func (l *Latch) Ticked(newest Answer, catchUp bool) {
	switch {
	case l.state == Postponed && catchUp:
	case l.holdsPulse():
		l.state = Behind
	default:
		l.state = Steady
	}
	l.newest, l.baseline = newest, newest
}

// Reset drops a held answer, for a run that is about to start.
func (l *Latch) Reset(newest Answer) { *l = Latch{newest: newest, baseline: newest} }

// Current reports whether the last tick got what is still the newest answer, and no pulse is held
// that the tree has not seen the like of.
func (l *Latch) Current() bool {
	return l.state == Steady || l.state == Postponed && l.given == l.newest
}
