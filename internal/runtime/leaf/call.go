package leaf

import (
	"sync"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// An Ending is what has become of a Call.
type Ending struct {
	Outcome goals.Outcome // Pending while the call goes on
	Reason  string        // for an outcome other than Succeeded
	Answer  []byte        // the GetResult response or the service's response, if one came
	// StartAgain is set, with Pending, if a pause has undone the call.
	StartAgain bool
	// Assumed is set, with Succeeded, for a call from before a crash that was done but has no Answer.
	Assumed bool
}

// A carrier is how a Call travels: as a goal, as a request to a service, or as work on a goroutine.
type carrier interface {
	// connect opens a name, and reachable reports whether its server can be called now.
	connect(name string) error
	reachable() bool
	// awaited says why not. It is nil if the server that is there can never be called.
	awaited() error

	// queue takes an encoded request. send sends it if it can, and reports whether it has stopped
	// being queued.
	queue(payload []byte)
	send() bool
	ending() Ending

	// reserve reports whether send would send it now. If so, it waits for a record first.
	reserve() bool
	// progress returns what a record needs: a goal's id, and the ending if there is one yet.
	progress() (ros.GoalID, Ending)

	// interrupt stops a call that has left, for a pause. After that, fate says what has become of it.
	interrupt(goals.Cause)
	fate() fate
	// end gives the call up, whatever state it is in.
	end(goals.Cause)
}

// fate is what a pause has done to a call that had left.
type fate uint8

const (
	stands    fate = iota // it was done all the same, or is still awaited
	undone                // it must be made again
	undecided             // its server has yet to say
)

type callState uint8

const (
	callIdle     callState = iota
	callAsked              // in this tick; it is queued afterwards, unless its leaf is halted first
	callQueued             // it leaves when a tick has seen the newest inputs and still wants it
	callUnderway           // it has left, or has failed to
	callPaused             // it had left when the run was paused
	callResumed            // its leaf runs again, and waits to learn what the pause did to it
)

// A Call is something that a leaf starts and then waits for. It is reused for each start.
type Call struct {
	Link
	carrier carrier
	state   callState
	listed  bool // in Runtime.calls

	name    string
	payload []byte // while callAsked
	askedIn uint64 // the tick
	fault   error  // of opening the name
	record  uint64 // its number among those that wait for one; see records
	guards  guards
}

func (c *Call) init(b *bt.Builder, carrier carrier) {
	c.Link, c.carrier = NewLink(b), carrier
	b.Attach(c)
	b.AfterPause(func() {
		if c.state == callPaused {
			c.Drop("its leaf did not start again after the pause")
		}
	})
}

// Ask takes note of a request, from the leaf's Tick. A goal that is live is replaced by it.
func (c *Call) Ask(name string, payload []byte) {
	r := c.runtime
	c.state, c.name, c.payload, c.askedIn, c.fault = callAsked, name, payload, r.ticks, nil
	c.record = 0
	if !c.listed {
		c.listed, r.calls = true, append(r.calls, c)
	}
}

// Resume is called by a leaf that is starting. It reports whether the leaf was paused with a call
// that may stand, in which case the leaf goes on to Poll.
func (c *Call) Resume() bool {
	if c.state == callPaused {
		c.state = callResumed
		return true
	}
	c.Drop("its leaf started over")
	return false
}

// Idle reports whether there is no call.
func (c *Call) Idle() bool { return c.state == callIdle }

// Poll returns what has become of the call.
func (c *Call) Poll() Ending {
	ending := c.poll()
	if ending.Outcome == goals.Blocked || ending.Outcome == goals.Unavailable {
		c.runtime.turnedAway++
	}
	return ending
}

func (c *Call) poll() Ending {
	switch {
	case c.state == callAsked || c.state == callIdle:
		return Ending{}
	case c.fault != nil:
		return Ending{Outcome: goals.Unavailable, Reason: c.fault.Error()}
	case c.state != callResumed:
		return c.carrier.ending()
	}
	switch c.carrier.fate() {
	case undone:
		c.Drop("the run was paused")
		return Ending{StartAgain: true}
	case undecided:
		return Ending{}
	}
	c.state = callUnderway
	return c.carrier.ending()
}

// Drop gives the call up, after it has ended or for a reason of the leaf's own.
func (c *Call) Drop(reason string) {
	if c.state != callIdle {
		c.end(goals.Because(reason))
	}
}

func (c *Call) end(cause goals.Cause) {
	c.state, c.payload = callIdle, nil
	c.carrier.end(cause)
}

// Halt is called by the leaf's Halt. It cancels a goal, and drops whatever has not left.
func (c *Call) Halt() {
	if c.state == callIdle {
		return
	}
	// The engine has just recorded this halt. Its words are made when the cancel has left.
	r, events := c.runtime, c.node.Tree().Events()
	halt := events[len(events)-1]
	cause := goals.Cause(sync.OnceValue(func() string { return r.CauseOfHalt(halt) }))
	r.unworded = append(r.unworded, cause)
	if c.node.Tree().Suspended() {
		c.pause(cause)
	} else {
		c.end(cause)
	}
}

func (c *Call) pause(cause goals.Cause) {
	switch {
	case c.state == callPaused:
	case c.state == callResumed || c.state == callUnderway && c.fault == nil:
		c.state = callPaused
		c.carrier.interrupt(cause)
	default:
		c.end(cause)
	}
}

// queue follows the tick that asked for the call.
func (c *Call) queue() {
	if c.state != callAsked {
		return
	}
	c.fault = c.carrier.connect(c.name)
	if c.fault == nil {
		c.state = callQueued
		c.carrier.queue(c.payload)
	} else {
		c.state = callUnderway
	}
	c.payload = nil
}

func (c *Call) queued() bool { return c.state == callQueued }

func (c *Call) send() {
	if !c.awaitsRecord() && c.carrier.send() {
		c.state = callUnderway
	}
}

// Open connects to a name before the run, and says what is lacking there. A server that can never
// be called is not waited for: the leaf fails on it, and says why.
func (c *Call) Open(name string) Need {
	err := c.carrier.connect(name)
	if err == nil && !c.carrier.reachable() {
		err = c.carrier.awaited()
	}
	if err != nil {
		return Need{What: err.Error(), Optional: true}
	}
	return Need{}
}

// Reachable reports whether the server of the last name can be called now.
func (c *Call) Reachable() bool { return c.carrier.reachable() }
