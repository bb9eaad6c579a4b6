package leaf

import (
	"cmp"
	"fmt"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// ServersWords returns what an Ending's answer, of the given type, says of a failure in the fields
// that ROS types commonly use. It is "" or a continuation of the reason. A goal's result is inside
// a GetResult response.
func ServersWords(t *rosmsg.Type, ofGoal bool, answer []byte) (words string) {
	v, err := t.Decode(answer)
	if err != nil {
		return ""
	}
	if ofGoal {
		v = v.Get("result")
	}
	if code := v.Get("error_code"); code.Int() != 0 {
		words = fmt.Sprintf(" with error_code %d", code.Int())
	}
	if text := cmp.Or(v.Get("error_msg").Text(), v.Get("message").Text()); text != "" {
		words += fmt.Sprintf(": %.200q", text)
	}
	return words
}
