package bt_test

import (
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
)

// runaway returns Running whatever its manifest says.
type runaway struct{ halts int }

func (*runaway) Tick(*bt.Node) bt.Status { return bt.Running }
func (r *runaway) Halt(*bt.Node)         { r.halts++ }

func TestLeafThatMustAnswerAtOnceCannotRun(t *testing.T) {
	for want, manifest := range map[string]*bt.Manifest{
		"sets Traits.Instant":   {Tag: "Quick", Traits: bt.Traits{Instant: true}},
		"a condition never may": {Tag: "IsOk", Kind: bt.KindCondition},
	} {
		leaf := new(runaway)
		manifest.Build = bt.Shared(leaf)
		status, err := build(t, bt.New("Sequence", manifest.New())).Tick(0)
		if status != bt.Failure || err == nil || !strings.Contains(err.Error(), want) || leaf.halts != 1 {
			t.Errorf("%s: got %v, %v and %d halts", manifest.Tag, status, err, leaf.halts)
		}
	}
}
