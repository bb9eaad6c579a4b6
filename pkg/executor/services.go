package executor

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/ros"
)

// trigger is the response of std_srvs/srv/Trigger.
type trigger struct {
	Success bool
	Message string
}

// An answer ends the call of a service: with an error, or else with a message.
type answer func(message string, err error)

// saying returns a function that gives the answer a fixed message.
func (a answer) saying(message string) func(error) { return func(err error) { a(message, err) } }

func (e *Executor) openServices() error {
	errs := []error{
		e.serveTrigger("~/start", e.startCalled),
		e.serveTrigger("~/stop", e.stopCalled),
		e.serveTrigger("~/pause", func(reply answer) {
			if err := e.Pause(reply.saying("paused")); err != nil {
				reply("", err)
			}
		}),
		e.serveTrigger("~/resume", func(reply answer) { reply("resumed", e.Resume()) }),
		e.serveTrigger("~/reload", func(reply answer) { e.Reload(reply.saying("reloaded")) }),
		e.serveTrigger("~/confirm_step", func(reply answer) { reply(e.SettleStep(true)) }),
		e.serveTrigger("~/repeat_step", func(reply answer) { reply(e.SettleStep(false)) }),
		e.serveTrigger("~/list_trees", e.listTreesCalled),
		e.serveTrigger("~/forget_publishers", func(reply answer) { reply(e.ForgetPublishers(), nil) }),
	}
	if ros.ParamAs[bool](e.node.Params(), "lifecycle") {
		var err error
		e.lifecycle, err = e.node.NewLifecycle(e.transition)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// serveTrigger offers a service whose handler answers once, now or later.
func (e *Executor) serveTrigger(name string, handle func(answer)) error {
	_, err := ros.ServeLater(e.node, name, "std_srvs/srv/Trigger", func(_ struct{}, reply func(trigger)) {
		handle(func(message string, err error) {
			if err != nil {
				message = err.Error()
				e.log.Warn(name + ": " + message)
			}
			reply(trigger{Success: err == nil, Message: message})
		})
	})
	return err
}

func (e *Executor) startCalled(reply answer) {
	if e.starter == byDirector {
		reply("", errors.New("this tree is served as an action; send it a goal"))
		return
	}
	reply("started", e.Start())
}

func (e *Executor) stopCalled(reply answer) {
	if e.starter == byAutostart {
		e.starter = byOperator
	}
	e.operatorHolds = true
	e.Stop("~/stop was called", reply.saying("stopped"))
}

func (e *Executor) listTreesCalled(reply answer) {
	e.listTrees(func(trees map[string]treeListing, err error) {
		var text []byte
		if err == nil {
			text, err = yaml.Marshal(trees)
		}
		reply(string(text), err)
	})
}

// ForgetPublishers lets conditions do without the publishers that have left. It logs and returns
// a sentence that names them.
func (e *Executor) ForgetPublishers() string {
	words := "no publisher that has left is remembered; one that was killed leaves when its DDS lease ends, after 10 to 20 s"
	if forgotten := e.runtime.ForgetPublishers(); len(forgotten) > 0 {
		words = "forgot " + strings.Join(forgotten, ", ")
	}
	e.log.Warn("~/forget_publishers: " + words)
	return words
}

// transition does the work of a managed node's transition.
func (e *Executor) transition(passing ros.LifecycleState, done func(error)) {
	switch passing {
	case ros.Configuring:
		if err := e.loadInBackground(func(l *loading) { done(e.configure(l)) }); err != nil {
			done(err)
		}
	case ros.Activating:
		if e.starter == byOperator {
			e.starter = byAutostart
		}
		done(e.activate())
	case ros.CleaningUp:
		e.configured = false
		e.afterCleanUps(func() { e.takeOver(nil, nil) })
		done(nil)
	default:
		// The node is inactive even if a goal will not stop: /diagnostics names it, and cancelling goes on.
		e.Stop("the node was deactivated", func(err error) {
			e.warn(err)
			done(nil)
		})
		e.run.state = Inactive
	}
}

func (e *Executor) activate() error {
	if e.exit.stage != living {
		return nil
	}
	e.run.state, e.status.changed = Idle, true
	if err := e.recoverState(); err != nil {
		e.run.state = Inactive
		return err
	}
	if e.program == nil {
		e.log.Warn("no tree is loaded; set the parameter tree_file, or give a file to `btexec run`")
	}
	e.autostart()
	return nil
}
