package bt

import "errors"

// enforce holds a node that was written outside the engine to the rules that tools rely on.
// The engine's own nodes keep those rules themselves, and pay nothing.
func enforce(m *Manifest, behavior Behavior) Behavior {
	_, returnsBool := behavior.(condition)
	switch {
	case m.builtin || returnsBool:
		return behavior
	case !m.Kind.IsLeaf():
		return &tidy{halterOf(behavior), behavior, m.Kind == KindDecorator}
	case !m.Asynchronous():
		return &instant{halterOf(behavior), behavior}
	}
	return behavior
}

// instant aborts the tick if a leaf that must answer at once returns Running.
type instant struct {
	Halter
	inner Behavior
}

func (i *instant) Tick(n *Node) Status {
	status := i.inner.Tick(n)
	if status != Running {
		return status
	}
	n.status = Running // so that the abort halts whatever the leaf has started
	if n.Manifest().Kind == KindCondition {
		n.Abort(errors.New("it returned RUNNING, which a condition never may; make it an action"))
	}
	n.Abort(errors.New("it returned RUNNING, but its manifest sets Traits.Instant"))
	return Failure
}

// tidy resets children for controls and decorators written outside the engine, so that none of
// them can finish and leave a child running.
type tidy struct {
	Halter
	inner     Behavior
	decorator bool
}

func (t *tidy) Tick(n *Node) Status {
	status := t.inner.Tick(n)
	if status != Running || t.decorator && n.children[0].status.Completed() {
		n.ResetChildren()
	}
	return status
}

func (t *tidy) Place() int { return placeOf(t.inner) }
