package trace

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// Format is a way to print a run.
type Format string

// Text and JSONL print a line for each tick, and then the root blackboard. Summary prints only
// totals, and so runs at the engine's full speed.
const (
	Text    Format = "text"
	JSONL   Format = "jsonl"
	Summary Format = "summary"
)

// Line returns a tick as the Text format prints it.
func Line(tick int, status bt.Status, leaves []string) string {
	return strings.TrimSpace(fmt.Sprintf("tick %-3d %s  %s", tick, status, strings.Join(leaves, " ")))
}

// A message is what a Log or a Fail said. The level of a Fail is "fail".
type message struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

func (r *run) printTick(status bt.Status) error {
	if r.Format == Text {
		_, err := fmt.Fprintln(r.out, Line(r.tick, status, r.leaves))
		for _, m := range r.messages {
			fmt.Fprintf(r.out, "  %s: %s\n", m.Level, ros.Printable(m.Text))
		}
		return err
	}
	return json.NewEncoder(r.out).Encode(struct {
		Tick     int       `json:"tick"`
		Status   string    `json:"status"`
		Leaves   []string  `json:"leaves"`
		Messages []message `json:"messages,omitempty"`
	}{r.tick, status.String(), append([]string{}, r.leaves...), r.messages})
}

func (r *run) printBlackboard() error {
	values := map[string]script.Value{}
	for _, e := range r.tree.Blackboard().Entries() {
		if v := e.Get(); v.Kind() != script.KindNone {
			values[e.Key] = v
		}
	}
	if r.Format == JSONL {
		return json.NewEncoder(r.out).Encode(map[string]any{"blackboard": values})
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(r.out, "{%s} = %s\n", key, values[key].AppendJSON(nil))
	}
	return nil
}

func (r *run) printTotals(took time.Duration) {
	fmt.Fprintf(r.out, "%d ticks: %d RUNNING, %d SUCCESS, %d FAILURE, %d SKIPPED\n",
		r.tick, r.totals[bt.Running], r.totals[bt.Success], r.totals[bt.Failure], r.totals[bt.Skipped])
	fmt.Fprintf(r.out, "%.1f ns per tick\n", float64(took)/float64(max(r.tick, 1)))
}
