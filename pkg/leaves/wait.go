package leaves

import (
	"errors"
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// readWait reads the keys of a wait_for leaf.
func (r reader) readWait(key *yaml.Node) {
	r.acceptIf = r.condition("accept_if", []string{"msg"})
	r.edge = r.Bool(r.keys["edge"])
	if r.edge && r.keys["accept_if"] == nil {
		r.Errorf(key, "%s has edge but no accept_if, so no message could ever be refused", r.tag)
	}
}

// A wait is a leaf that is Running until a message arrives.
type wait struct {
	*use
	source        *leaf.Wait
	msg           *message
	failureReason *bt.Port

	timer  bt.Timer
	limit  time.Duration // that the timer was started with, for words
	misuse error         // of a port, met while a message was judged
	reason string        // of the last failure
}

func newWait(b *bt.Builder, u *use) *wait {
	w := &wait{use: u, msg: u.received[0], failureReason: u.node.Port(failureReasonPort.Name)}
	w.source = leaf.NewWait(b, u.sent, u.edge, w.accepts)
	b.Keep(&w.timer)
	return w
}

// Tick implements bt.Behavior.
func (w *wait) Tick(n *bt.Node) bt.Status {
	w.source.RequireROS()
	w.refresh()
	if !w.source.Started() {
		w.start()
		return bt.Running
	}
	w.must(w.misuse)
	switch accepted, err := w.source.Poll(); {
	case accepted:
		w.reason = ""
		w.must(w.write(w.outputs))
	case err != nil:
		w.reason = err.Error()
	case w.timer.Expired():
		w.reason = fmt.Sprintf("no message that it accepts came on %s within its timeout of %s", w.source.Topic(), w.limit)
	default:
		return bt.Running
	}
	w.Halt(n)
	if w.reason != "" {
		w.msg.clear()
	}
	w.failureReason.Set(script.String(w.reason))
	return w.conclude(w.reason == "")
}

func (w *wait) start() {
	name, err := w.resolveName()
	w.must(err)
	w.limit, w.misuse = w.lengthOf(w.timeout), nil
	if w.limit > 0 && !w.timer.Started() { // a restored one goes on
		w.timer.Start(w.limit)
	}
	w.source.Start(name)
}

func (w *wait) accepts(payload []byte) (bool, error) {
	if err := w.msg.take(payload); err != nil {
		return false, err
	}
	w.refresh()
	holds, err := w.test(w.acceptIf)
	if _, ofPort := errors.AsType[portError](err); ofPort {
		w.misuse = err
	}
	return holds, err
}

// Halt implements bt.Halter.
func (w *wait) Halt(*bt.Node) {
	w.source.Stop()
	w.timer.Stop()
}

// Limited tells the verifier whether the wait may have a timeout.
func (w *wait) Limited() bool { return w.mayHave(w.timeout) }

// Lingers tells the verifier that a wait publishes nothing.
func (w *wait) Lingers() bool { return false }

// Prepare implements leaf.Preparer.
func (w *wait) Prepare() leaf.Need { return w.open(w.source.Open) }

// Explain implements leaf.Explainer.
func (w *wait) Explain() string { return explainLasting(w.source.Started(), w.reason) }

// ExplainFailure implements leaf.FailureExplainer.
func (w *wait) ExplainFailure() string { return explainLasting(false, w.reason) }
