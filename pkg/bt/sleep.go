package bt

var _ = builtin(timedManifest("Sleep", KindAction, "msec",
	"Is RUNNING for msec milliseconds, and then succeeds.",
	func(t *timed) Behavior { return sleep{t} }))

type sleep struct{ *timed }

func (s sleep) Tick(n *Node) Status {
	if n.status != Running {
		s.timer.Start(s.span.milliseconds())
	}
	if s.timer.Pending() {
		return Running
	}
	s.timer.Stop()
	return Success
}
