package leaf

import (
	"errors"
	"iter"
	"slices"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Wait lets a leaf wait for a message that arrives after it has started. Unlike a Condition it
// reads events, not a state: it is never unknown, and each message ends at most one Wait.
type Wait struct {
	Link
	typ *rosmsg.Type
	// edge is set if a message counts only when the one before it is refused.
	edge bool
	// accepts judges a message, between ticks. One that gives an error is neither accepted nor refused.
	accepts func(payload []byte) (bool, error)

	name     string
	inbox    *inbox // nil until the name is opened
	accepted bool
	fault    error // of opening the name
	warned   bool
}

// NewWait lets the node that is being built wait for messages. accepts is not called again after
// it has accepted the message that ends the wait.
func NewWait(b *bt.Builder, typ *rosmsg.Type, edge bool, accepts func(payload []byte) (bool, error)) *Wait {
	w := &Wait{Link: NewLink(b), typ: typ, edge: edge, accepts: accepts}
	b.Attach(w)
	return w
}

// Open subscribes before the run, so that no message is lost to discovery. It never lacks anything.
func (w *Wait) Open(name string) Need {
	_, _ = w.runtime.inbox(name, w.typ, w.edge) // the leaf fails on a name that cannot be opened
	return Need{}
}

// Start begins the wait, from the leaf's Tick.
func (w *Wait) Start(name string) {
	w.Stop()
	w.name, w.warned = name, false
	w.runtime.waits = append(w.runtime.waits, w)
}

// Started reports whether the wait has been started and not stopped since.
func (w *Wait) Started() bool { return w.name != "" }

// Poll reports whether a message has been accepted, or why none can be.
func (w *Wait) Poll() (accepted bool, err error) { return w.accepted, w.fault }

// Stop ends the wait.
func (w *Wait) Stop() {
	if w.Started() {
		w.runtime.waits = slices.DeleteFunc(w.runtime.waits, func(other *Wait) bool { return other == w })
	}
	w.name, w.inbox, w.accepted, w.fault = "", nil, false, nil
}

// Topic returns the absolute name of the topic that is waited on.
func (w *Wait) Topic() string {
	if w.inbox == nil {
		return w.name
	}
	return w.inbox.live.Name()
}

// Awaited yields the leaves that are waiting for a message, and their topics.
func (r *Runtime) Awaited() iter.Seq2[*bt.Node, string] {
	return func(yield func(*bt.Node, string) bool) {
		for _, w := range r.waits {
			if !yield(w.node, w.Topic()) {
				return
			}
		}
	}
}

// connectWaits follows each pass. Subscribing takes too long to be done within one.
func (r *Runtime) connectWaits() {
	for _, w := range slices.Backward(r.waits) {
		switch {
		case w.node.Status() != bt.Running || w.node.Paused(): // a Go node round it has not passed on Halt
			w.Stop()
		case w.inbox == nil && w.fault == nil:
			w.inbox, w.fault = r.inbox(w.name, w.typ, w.edge)
		}
	}
}

// inboxDepth is deeper than a condition's, since any one message may be the awaited one.
const inboxDepth = 2 * followDepth

// An inbox is a subscription that no latched history reaches. The waits on one topic share it.
type inbox struct {
	runtime *Runtime
	live    *ros.Subscription

	// The rest serves waits for an edge, and is kept only once there is one. history hears what
	// the publishers had latched, which can be the refused message before an edge.
	history *ros.Subscription
	senders []*sender // the one that spoke longest ago comes first
	latest  []byte    // from any of them
}

// A sender is what an inbox remembers of one publisher.
type sender struct {
	guid      ros.GUID
	last      []byte // nil until it has spoken
	latched   []byte
	replayEnd ros.Monotonic // until when what the history subscription hears is taken to be history
}

func (r *Runtime) inbox(name string, typ *rosmsg.Type, edge bool) (*inbox, error) {
	resolved, err := r.node.ResolveTopic(name)
	if err != nil {
		return nil, err
	}
	in, err := r.endpoints.inboxes.get(&r.endpoints, topicKey{name: resolved, typ: typ}, func() (in *inbox, err error) {
		in = &inbox{runtime: r}
		in.live, err = r.node.FollowNew(name, typ, inboxDepth, in.receive)
		return in, err
	})
	if err == nil && edge && in.history == nil {
		in.history, err = r.node.Follow(name, typ, 1, in.recall)
	}
	return in, err
}

// Close implements io.Closer.
func (in *inbox) Close() error { return errors.Join(in.live.Close(), in.history.Close()) }

func (in *inbox) sender(guid ros.GUID) *sender {
	s := &sender{guid: guid, replayEnd: ros.Never}
	if i := slices.IndexFunc(in.senders, func(s *sender) bool { return s.guid == guid }); i >= 0 {
		s = in.senders[i]
		in.senders = slices.Delete(in.senders, i, i+1)
	} else if len(in.senders) == evidence.MaxPublishers {
		in.senders = slices.Delete(in.senders, 0, 1)
	}
	in.senders = append(in.senders, s)
	return s
}

func (in *inbox) recall(payload []byte, from ros.GUID) {
	s, now := in.sender(from), in.runtime.node.Now()
	s.replayEnd = min(s.replayEnd, now.Add(historyWait))
	if now < s.replayEnd {
		s.latched = append(s.latched[:0], payload...)
	}
}

func (in *inbox) receive(payload []byte, from ros.GUID) {
	r := in.runtime
	if slices.Contains(r.endpoints.ignored, from) {
		return
	}
	var s *sender
	if in.history != nil {
		s = in.sender(from)
	}
	for _, w := range r.waits {
		if w.inbox == in && !w.accepted && (!w.edge || w.refusedBefore(s)) && w.judge(payload) == evidence.True {
			w.accepted, r.news = true, true
			break
		}
	}
	if s != nil {
		s.last, in.latest = append(s.last[:0], payload...), append(in.latest[:0], payload...)
	}
}

// refusedBefore reports whether the message before a publisher's new one is refused. That is its own
// last, so that one publisher's idle button does not make another's held one count again. For its
// first message it is what it had latched, or the topic's last.
func (w *Wait) refusedBefore(s *sender) bool {
	if s.last != nil {
		return w.judge(s.last) == evidence.False
	}
	return w.judge(s.latched) == evidence.False || w.judge(w.inbox.latest) == evidence.False
}

func (w *Wait) judge(payload []byte) evidence.Answer {
	if payload == nil {
		return evidence.Unknown
	}
	accepted, err := w.accepts(payload)
	if err == nil {
		return evidence.AnswerOf(accepted)
	}
	if !w.warned {
		w.warned = true
		w.runtime.node.Log().Warn(w.node.Name() + " passes over a message on " + w.Topic() + ": " + err.Error())
	}
	return evidence.Unknown
}
