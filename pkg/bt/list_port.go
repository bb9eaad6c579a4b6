package bt

import (
	"fmt"

	"github.com/btexec/btexec/pkg/script"
)

// A listPort is the port from which a loop takes its items. It parses a value only once.
type listPort struct {
	port  *Port
	parse func(script.Value) (list script.Value, err error)

	lastValue, lastList script.Value
}

// read returns the port's value as a list, or aborts the tick.
func (l *listPort) read() script.Value {
	value := l.port.must(TypeAny)
	if value != l.lastValue {
		list, err := l.parse(value)
		if err != nil {
			l.port.node.Abort(fmt.Errorf("%s: %w", l.port.describe(), err))
		}
		l.lastValue, l.lastList = value, list
	}
	return l.lastList
}

// checkWith returns the PortInfo.Check of a listPort.
func checkWith(parse func(script.Value) (script.Value, error)) func(script.Value) error {
	return func(value script.Value) error {
		_, err := parse(value)
		return err
	}
}
