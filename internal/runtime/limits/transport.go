package limits

import (
	"errors"
	"fmt"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// maxDepth is far above real use, and fits the 32 bits to which a middleware cuts a depth.
const maxDepth = 1 << 20

// CheckDepth refuses a history that is too deep for a reader or writer.
func CheckDepth(depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("depth %d is above the limit of %d", depth, maxDepth)
	}
	return nil
}

var errNoHeader = errors.New("the payload has no encapsulation header")

// CheckPayload refuses a payload that a middleware would read past the end of.
func CheckPayload(payload []byte) error {
	if len(payload) < rosmsg.HeaderSize {
		return errNoHeader
	}
	return nil
}
