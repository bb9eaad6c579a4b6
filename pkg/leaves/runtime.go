package leaves

import (
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
)

// behavior makes a use into a leaf of its declaration's kind, and attaches it for the leaf runtime.
func (u *use) behavior(b *bt.Builder) (behavior bt.Behavior, err error) {
	switch u.Kind {
	case topicKind:
		behavior, err = newCondition(b, u)
	case actionKind, serviceKind:
		behavior = newRequest(b, u)
	case publishKind:
		if u.period > 0 {
			behavior = newStream(b, u)
		} else {
			behavior = newPublisher(b, u)
		}
	case waitKind:
		behavior = newWait(b, u)
	default:
		behavior, err = newFormula(u)
	}
	if err != nil {
		return nil, err
	}
	b.Attach(behavior)
	return behavior, nil
}

// Bind implements leaf.Binder.
func (u *use) Bind(runtime *leaf.Runtime) {
	u.runtime = runtime
	for _, f := range u.functions {
		if f.Used != nil {
			f.Used()
		}
	}
}

// open connects to the leaf's ROS name before a run. A name that depends on an unset port is not
// waited for, since the tree may set the port.
func (u *use) open(connect func(name string) leaf.Need) leaf.Need {
	u.refresh()
	name, err := u.resolveName()
	if err != nil {
		return leaf.Need{}
	}
	return connect(name)
}

// compose returns the ROS name and the encoded goal, request or message, or aborts the tick.
func (u *use) compose() (name string, payload []byte) {
	name, err := u.resolveName()
	u.must(err)
	payload, err = u.encode(make([]byte, 0, u.lastSize+u.lastSize/16)) // growing would copy a long path many times
	u.must(err)
	u.lastSize = len(payload)
	return name, payload
}
