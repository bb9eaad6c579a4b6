package executor

import (
	"errors"

	"github.com/btexec/btexec/pkg/ros"
)

// trigger is the response of std_srvs/srv/Trigger.
type trigger struct {
	Success bool
	Message string
}

func (e *Executor) openServices() error {
	// A handler calls done, now or once the goals have stopped, unless it returns an error.
	var errs []error
	serve := func(name, success string, handle func(done func(error)) error) {
		_, err := ros.ServeLater(e.node, name, "std_srvs/srv/Trigger", func(_ struct{}, reply func(trigger)) {
			done := func(err error) {
				if err != nil {
					e.log.Warn(name + ": " + err.Error())
					reply(trigger{Message: err.Error()})
					return
				}
				reply(trigger{Success: true, Message: success})
			}
			if err := handle(done); err != nil {
				done(err)
			}
		})
		errs = append(errs, err)
	}
	atOnce := func(do func() error) func(func(error)) error {
		return func(done func(error)) error {
			done(do())
			return nil
		}
	}
	serve("~/start", "started", atOnce(func() error {
		if e.directed {
			return errors.New("this tree is served as an action; send it a goal")
		}
		return e.Start()
	}))
	serve("~/stop", "stopped", func(done func(error)) error {
		e.stopped = true
		e.Stop("~/stop was called", done)
		return nil
	})
	serve("~/pause", "paused", e.Pause)
	serve("~/resume", "resumed", atOnce(e.Resume))
	serve("~/reload", "reloaded", e.Reload)

	if ros.ParamAs[bool](e.node.Params(), "lifecycle") {
		var err error
		e.lifecycle, err = e.node.NewLifecycle(e.transition)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// transition does the work of a managed node's transition.
func (e *Executor) transition(passing ros.LifecycleState, done func(error)) {
	switch passing {
	case ros.Configuring:
		done(e.configure())
	case ros.Activating:
		e.activate()
		done(nil)
	case ros.CleaningUp:
		e.configured = false
		e.install(nil)
		done(nil)
	default:
		// The node is inactive even if a goal will not stop: /diagnostics names it, and cancelling goes on.
		e.Stop("the node was deactivated", func(err error) {
			e.warn(err)
			done(nil)
		})
		e.enter(Inactive)
	}
}

func (e *Executor) activate() {
	if e.exit.begun {
		return
	}
	e.stopped = false
	e.enter(Idle)
	if e.program == nil {
		e.log.Warn("no tree is loaded; set the parameter tree_file, or give a file to `btexec run`")
	}
	e.autostart()
}

func (e *Executor) autostart() {
	if e.state == Idle && e.program != nil && !e.directed && !e.stopped && ros.ParamAs[bool](e.node.Params(), "autostart") {
		e.warn(e.Start())
	}
}
