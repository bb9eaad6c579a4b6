package observe

import (
	"fmt"
	"strconv"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// warningGap is the least time between two warnings about lost frames.
const warningGap = 10 * time.Second

// lossHooks tell the log and /diagnostics what the journal's readers have lost, and why.
func lossHooks(node *ros.Node, j *journal.Journal, out *outputs) executor.Hooks {
	diskError := func() error {
		if out.recorder == nil {
			return nil
		}
		return out.recorder.Err()
	}
	var reported uint64
	var quietUntil ros.Monotonic
	return executor.Hooks{
		Turned: func() {
			dropped := j.Dropped()
			if dropped == reported || node.Now() < quietUntil {
				return
			}
			why := "a browser, the disk or the processor could not keep up"
			if err := diskError(); err != nil {
				why = err.Error()
			}
			node.Log().Warn(fmt.Sprintf("monitoring dropped %d frames (%d in all): %s", dropped-reported, dropped, why))
			reported, quietUntil = dropped, node.Now().Add(warningGap)
		},
		Diagnose: func(add func(key, value string)) {
			add("monitoring frames dropped", strconv.FormatUint(j.Dropped(), 10))
			if err := diskError(); err != nil {
				add("recording error", err.Error())
			}
		},
	}
}
