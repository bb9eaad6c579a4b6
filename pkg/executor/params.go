package executor

import (
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// settings are the parameters that the loop reads.
type settings struct {
	period         time.Duration
	earlyTicks     bool
	onFinish       string
	restartDelay   time.Duration
	startupTimeout time.Duration

	reconfigured bool // a parameter has changed since the last tick
}

const day = 24 * 60 * 60

var params = []ros.Param{
	{Name: "tree_file", Default: "", Description: "The XML file of the tree. Setting it switches trees."},
	{Name: "leaves_files", Default: []string{}, Description: "The YAML files that declare leaves; the shipped leaves if empty."},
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
	{
		Name: "lifecycle", Default: false, ReadOnly: true,
		Description: "Be a managed node: configure loads the tree, activate starts it and deactivate stops it.",
	},
}

func (e *Executor) declareParams() error {
	p := e.node.Params()
	err := p.Declare(params...)
	e.readParams()
	p.Validate(e.stage)
	p.Observe(func([]ros.Setting) {
		e.readParams()
		e.reconfigured = true
		if program := e.staged; program != nil && e.configured {
			e.replace(program, nil)
		}
		e.staged = nil
	})
	return err
}

func (e *Executor) readParams() {
	p := e.node.Params()
	if period := time.Duration(float64(time.Second) / ros.ParamAs[float64](p, "tick_rate")); period != e.period {
		e.nextTick, e.period = max(time.Duration(e.node.Now()), e.nextTick-e.period+period), period
	}
	e.earlyTicks = ros.ParamAs[bool](p, "early_ticks")
	e.onFinish = ros.ParamAs[string](p, "on_finish")
	e.restartDelay = ros.ParamAs[time.Duration](p, "restart_delay")
	e.startupTimeout = ros.ParamAs[time.Duration](p, "startup_timeout")
	e.goals.ServerTimeout = ros.ParamAs[time.Duration](p, "server_timeout")
	e.goals.CancelTimeout = ros.ParamAs[time.Duration](p, "cancel_timeout")
}
