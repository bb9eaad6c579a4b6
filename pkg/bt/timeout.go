package bt

var _ = builtin(timedManifest("Timeout", KindDecorator, "msec",
	"Halts its child and fails if it is still running after msec milliseconds; 0 is no limit.",
	func(t *timed) Behavior { return timeout{t} }))

type timeout struct{ *timed }

func (t timeout) Tick(n *Node) Status {
	if n.status != Running {
		if limit := t.span.milliseconds(); limit > 0 {
			t.timer.Start(limit)
		}
	}
	status := Failure
	if t.timer.Expired() {
		n.ResetChildren()
	} else {
		status = n.tickChild()
	}
	if status != Running {
		t.timer.Stop()
	}
	return status
}

// timed is the part that Timeout, Delay and Sleep share.
type timed struct {
	span  *Port
	timer Timer
}

func (t *timed) Halt(*Node) { t.timer.Stop() }

func timedManifest(tag string, kind Kind, port, description string, behavior func(*timed) Behavior) Manifest {
	return Manifest{
		Tag: tag, Kind: kind, Description: description, Traits: Traits{Waits: tag == "Delay"},
		Ports: []PortInfo{{Name: port, Type: TypeInt, Required: true, Description: "Milliseconds."}},
		Build: func(b *Builder) (Behavior, error) {
			t := &timed{span: b.Port(port)}
			b.Keep(&t.timer)
			return behavior(t), t.span.notNegative()
		},
	}
}
