package leaves

import (
	"errors"
	"strings"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/pkg/bt"
)

// An UnknownError says, in its field Cause, that something a leaf depends on is missing, too old or
// invalid. No status is safe for that, so a tick that meets one ends the run.
type UnknownError = causes.UnknownError

// whenUnknown returns the answer that a use gives in place of Unknown, which is Unknown by default.
func whenUnknown(n *bt.Node) (evidence.Answer, error) {
	port := n.Port(whenUnknownPort.Name)
	switch text := strings.ToLower(port.Value().Text()); {
	case text == "failure":
		return evidence.False, nil
	case text == "success":
		return evidence.True, nil
	case text == "" && port.Entry() == nil:
		return evidence.Unknown, nil
	}
	return evidence.Unknown, errors.New(`when_unknown must be "failure" or "success"`)
}
