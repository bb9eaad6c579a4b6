package executor

import (
	"errors"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/ros"
)

// settings are the parameters that the loop reads.
type settings struct {
	earlyTicks     bool
	onFinish       string
	restartDelay   time.Duration
	startupTimeout time.Duration
}

const day = 24 * 60 * 60

var params = []ros.Param{
	{Name: "tree_file", Default: "", Description: "The XML file of the tree. Setting it switches trees."},
	{Name: "leaves_files", Default: []string{}, Description: "The YAML files that declare leaves; the shipped leaves if empty."},
	{Name: "data_files", Default: []string{}, Description: "The YAML files whose top-level keys become entries of the root blackboard."},
	{Name: "main_tree", Default: "", Description: "The ID of the tree to run, where the file has several."},
	{Name: "tick_rate", Default: 50.0, Min: 0.01, Max: 10_000, Description: "Ticks per second."},
	{
		Name: "early_ticks", Default: true,
		Description: "Also tick at once when a condition changes, a goal succeeds or a node yields.",
	},
	{Name: "autostart", Default: true, Description: "Start a tree when it is loaded, without a call of ~/start."},
	{
		Name: "on_finish", Default: "idle", Choices: []string{"idle", "retry", "repeat", "exit"},
		Description: "What follows a run: wait for ~/start, start over after FAILURE, always start over, or end the process.",
	},
	{
		Name: "restart_delay", Default: time.Second, Max: day,
		Description: "Seconds before starting over after a failed run that had sent a goal.",
	},
	{
		Name: "startup_timeout", Default: 30 * time.Second, Max: day,
		Description: "Seconds that a tree's first run waits for its servers.",
	},
	{
		Name: "server_timeout", Default: 3 * time.Second, Min: 0.1, Max: day,
		Description: "Seconds within which an absent, dead or unanswering server fails its leaf.",
	},
	{
		Name: "cancel_timeout", Default: 3 * time.Second, Min: 0.01, Max: day,
		Description: "Seconds that a halted goal may take to end before the leaves that wait for it fail.",
	},
	{Name: "wait_for_active", Default: true, Description: "Send no goal to a managed node until it is active."},
	{
		Name: "state_file", Default: "", ReadOnly: true,
		Description: "Keep the run in this file, so that it can go on after a crash. Empty is off.",
	},
	{
		Name: "resume_after_crash", Default: false,
		Description: "Go on by itself with a run that state_file has brought back, if every interrupted step is accounted for.",
	},
	{
		Name: "lifecycle", Default: false, ReadOnly: true,
		Description: "Be a managed node: configure loads the tree, activate starts it and deactivate stops it.",
	},
	{Name: "autostart_node", Default: false, ReadOnly: true, Description: "As a managed node, configure and activate itself."},
}

func (e *Executor) declareParams() error {
	p := e.node.Params()
	err := p.Declare(params...)
	e.readParams()
	p.Prepare(e.planBatch)
	return err
}

// planBatch prepares a change of parameters. Its blackboard entries are checked against the tree
// that will be loaded afterwards, so a batch may change a tree and its entries together.
func (e *Executor) planBatch(batch []ros.Setting) (ros.Plan, error) {
	entries, source := entriesIn(batch), e.source(batch)
	if source.equal(e.source(nil)) {
		return ros.Plan{
			Check: func() error { return checkEntries(e.program, entries) },
			Commit: func() {
				e.readParams()
				e.blackboard.write(entries)
			},
		}, nil
	}
	if source.TreeFile == "" && e.program != nil {
		return ros.Plan{}, errors.New("tree_file cannot be empty; call ~/stop to stop the tree")
	}
	l := e.newLoading(batch)
	return ros.Plan{
		Work: l.work,
		Check: func() error {
			if l.err != nil {
				return l.err
			}
			return checkEntries(l.program, entries)
		},
		Commit: func() {
			e.readParams()
			if l.program != nil && e.configured {
				e.replace(l.program, nil)
			}
		},
	}, nil
}

func (e *Executor) readParams() {
	p := e.node.Params()
	duration := func(name string) time.Duration { return ros.ParamAs[time.Duration](p, name) }
	e.settings = settings{
		earlyTicks: ros.ParamAs[bool](p, "early_ticks"), onFinish: ros.ParamAs[string](p, "on_finish"),
		restartDelay: duration("restart_delay"), startupTimeout: duration("startup_timeout"),
	}
	e.schedule.setPeriod(time.Duration(float64(time.Second)/ros.ParamAs[float64](p, "tick_rate")), e.node.Now())
	e.runtime.SetTimeouts(goals.Timeouts{Server: duration("server_timeout"), Cancel: duration("cancel_timeout")})
	e.runtime.WaitForActive(ros.ParamAs[bool](p, "wait_for_active"))
	e.runtime.InputsChanged()
}
