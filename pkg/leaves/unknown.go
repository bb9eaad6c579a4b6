package leaves

import (
	"errors"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// Answer is what a condition says.
type Answer uint8

// The answers. No status is safe for Unknown, so ticking it ends the run.
const (
	Unknown Answer = iota
	False
	True
)

func (a Answer) String() string { return [...]string{"unknown", "false", "true"}[a] }

func answerOf(holds bool) Answer {
	if holds {
		return True
	}
	return False
}

// whenUnknown returns the answer that a use gives in place of Unknown, which is Unknown by default.
func whenUnknown(n *bt.Node) (Answer, error) {
	port := n.Port(whenUnknownPort.Name)
	switch text := strings.ToLower(port.Value().Text()); {
	case text == "failure":
		return False, nil
	case text == "success":
		return True, nil
	case text == "" && port.Entry() == nil:
		return Unknown, nil
	}
	return Unknown, errors.New(`when_unknown must be "failure" or "success"`)
}
