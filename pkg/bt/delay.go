package bt

var _ = builtin(timedManifest("Delay", KindDecorator, "delay_msec",
	"Is RUNNING for delay_msec milliseconds, and at least one tick, and then runs its child.",
	func(t *timed) Behavior { return delay{t} }))

type delay struct{ *timed }

func (d delay) Tick(n *Node) Status {
	// A skipped child does not end the wait's effect until the parent resets the node.
	if n.status == Idle || !d.timer.Started() {
		if d.timer.Start(d.span.milliseconds()); d.timer.Expired() {
			return n.Yield()
		}
	}
	if d.timer.Pending() {
		return Running
	}
	status := n.tickChild()
	if status.Completed() {
		d.timer.Stop()
	}
	return status
}
