package executor

import (
	"errors"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
)

func TestWhatEachStateOfARunAllows(t *testing.T) {
	const refused = Stopping // no change leads there
	changes := []func(*run) error{func(r *run) error { return r.request(0) }, (*run).pause, (*run).resume}
	for from, wants := range map[State][3]State{
		Inactive: {refused, refused, refused},
		Idle:     {Waiting, refused, refused},
		Waiting:  {refused, Paused, refused},
		Running:  {refused, Paused, refused},
		Paused:   {refused, Paused, Waiting},
	} {
		for i, change := range changes {
			r := run{state: from}
			err := change(&r)
			if wants[i] == refused && (err == nil || r.state != from) || wants[i] != refused && (err != nil || r.state != wants[i]) {
				t.Errorf("change %d from %s gives %s, %v", i, from, r.state, err)
			}
		}
	}
}

func TestOnlyARepeatThatEndsAlikeIsNoNews(t *testing.T) {
	guard := new(bt.Node)
	for name, c := range map[string]struct {
		progress progress
		status   bt.Status
		decider  *bt.Node
		abort    error
		news     bool
	}{
		"the same end":       {repeating, bt.Failure, guard, nil, false},
		"asked for by hand":  {unticked, bt.Failure, guard, nil, true},
		"it goes on":         {repeating, bt.Running, guard, nil, true},
		"another node":       {repeating, bt.Failure, new(bt.Node), nil, true},
		"an error of a node": {repeating, bt.Failure, guard, errors.New("new"), true},
	} {
		r := run{state: Running, progress: c.progress, last: Ending{Status: bt.Failure, decider: guard}}
		if news := r.firstTick(c.status, c.decider, c.abort); news != c.news || (r.number == 1) != news || r.progress != underway {
			t.Errorf("%s: news is %v, and the run is %+v", name, news, r)
		}
	}
}
