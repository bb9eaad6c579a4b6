package ros

import (
	"errors"
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/source"
)

// maxHeldChanges bounds the requests that wait while a slow change is being prepared.
const maxHeldChanges = 1000

// A Plan is what one part of a program does about a batch of settings. A batch is prepared whole,
// and nothing of it takes effect unless every Plan's Check passes. Any function may be nil.
type Plan struct {
	// Work is the slow part of preparing. The node goes on meanwhile, with the old values.
	Work Work
	// Check follows Work, and may refuse the batch.
	Check func() error
	// Commit follows once the parameters have their new values.
	Commit func()
}

// Prepare adds a function that plans for each batch, after its values were converted and checked
// one by one. An error refuses the batch.
func (p *Params) Prepare(plan func(batch []Setting) (Plan, error)) {
	p.planners = append(p.planners, plan)
}

// Observe adds a function that gets each batch once it is applied, values that did not change too.
func (p *Params) Observe(applied func(batch []Setting)) { p.observers = append(p.observers, applied) }

// Set applies all of the settings or, if one is refused, none. It logs and publishes the changes.
// Unlike a request from the network, it does any Plan's Work before it returns.
func (p *Params) Set(settings ...Setting) error {
	b, err := p.plan(settings)
	if err != nil {
		return err
	}
	Work(b.work).runHere()
	return p.commit(b)
}

// setLater is Set with the slow part in the background.
func (p *Params) setLater(settings []Setting, done func(error)) {
	err := p.Hold(func(release func()) {
		finish := func(err error) {
			done(err)
			release()
		}
		b, err := p.plan(settings)
		switch {
		case err != nil:
			finish(err)
		case b.slow():
			p.node.Background(b.work, func() { finish(p.commit(b)) })
		default:
			finish(p.commit(b))
		}
	})
	if err != nil {
		done(err)
	}
}

// Hold calls do once no earlier change from the network is being prepared. Later ones wait until do
// has called release, so the parameters stand still for it.
func (p *Params) Hold(do func(release func())) error {
	if len(p.held) >= maxHeldChanges {
		return fmt.Errorf("more than %d changes are waiting for a slow one", maxHeldChanges)
	}
	p.held = append(p.held, do)
	if len(p.held) == 1 {
		do(p.release)
	}
	return nil
}

func (p *Params) release() {
	p.held = slices.Delete(p.held, 0, 1)
	if len(p.held) > 0 {
		p.held[0](p.release)
	}
}

// A batch is settings whose values are each acceptable, and the plans for them.
type batch struct {
	settings []Setting
	plans    []Plan
}

func (b batch) slow() bool {
	return slices.ContainsFunc(b.plans, func(plan Plan) bool { return plan.Work != nil })
}

func (b batch) work(onLoop func(func())) {
	for _, plan := range b.plans {
		if plan.Work != nil {
			plan.Work(onLoop)
		}
	}
}

func (p *Params) plan(settings []Setting) (batch, error) {
	b := batch{settings: slices.Clone(settings)}
	for i, s := range b.settings {
		value, err := p.convert(s)
		if err != nil {
			return b, err
		}
		b.settings[i].Value = value
	}
	for _, planner := range p.planners {
		plan, err := planner(b.settings)
		if err != nil {
			return b, err
		}
		b.plans = append(b.plans, plan)
	}
	return b, nil
}

func (p *Params) convert(s Setting) (value any, err error) {
	if d := p.declared[s.Name]; d != nil {
		value, err = d.convert(s.Value)
		if d.ReadOnly && (err != nil || !sameParam(value, d.value)) {
			err = errors.New("it can only be set at start")
		}
	} else if g, key := p.group(s.Name); g != nil {
		value, err = g.convert(key, s.Value)
	} else {
		return nil, fmt.Errorf("there is no parameter %s%s", s.Name, source.Suggest(s.Name, p.Names()))
	}
	if err != nil {
		return nil, refusal(s, err)
	}
	return value, nil
}

func (p *Params) commit(b batch) error {
	for _, plan := range b.plans {
		if plan.Check == nil {
			continue
		}
		if err := plan.Check(); err != nil {
			return err
		}
	}
	added, changed := p.store(b.settings)
	p.publish(added, changed)
	for _, s := range slices.Concat(added, changed) {
		p.node.log.Info("parameter " + s.Name + " is now " + formatParam(s.Value))
		if d := p.declared[s.Name]; d != nil && d.Changed != nil {
			d.Changed()
		}
	}
	for _, plan := range b.plans {
		if plan.Commit != nil {
			plan.Commit()
		}
	}
	for _, applied := range p.observers {
		applied(b.settings)
	}
	return nil
}

func (p *Params) store(settings []Setting) (added, changed []Setting) {
	for _, s := range settings {
		if old := p.Get(s.Name); old == nil {
			added = append(added, s)
		} else if !sameParam(old, s.Value) {
			changed = append(changed, s)
		}
		if d := p.declared[s.Name]; d != nil {
			d.value = s.Value
		} else {
			g, key := p.group(s.Name)
			g.Set(key, s.Value)
		}
	}
	return added, changed
}
