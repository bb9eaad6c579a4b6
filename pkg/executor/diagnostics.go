package executor

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	diagnosticsPeriod = time.Second

	// smallTree is the size up to which every leaf is timed, while /diagnostics has a subscriber. In a
	// larger tree that starts with the first overrun, since reading the clock costs more than most leaves.
	smallTree = 200
)

// The levels of diagnostic_msgs/msg/DiagnosticStatus.
const (
	levelOK uint8 = iota
	levelWarn
	levelError
)

type diagnosticArray struct {
	Header struct{ Stamp ros.Stamp }
	Status []diagnosticStatus
}

type diagnosticStatus struct {
	Level                     uint8
	Name, Message, HardwareID string
	Values                    []keyValue
}

type keyValue struct{ Key, Value string }

func (s *diagnosticStatus) add(key, value string) { s.Values = append(s.Values, keyValue{key, value}) }

// raise makes a message the summary, unless one of at least that level already is.
func (s *diagnosticStatus) raise(level uint8, message string) {
	if level > s.Level {
		s.Level, s.Message = level, message
	}
}

// diagnostics gathers the timing of ticks for /diagnostics.
type diagnostics struct {
	publisher        *ros.Publisher
	overruns, missed int  // since the node started
	worthTiming      bool // the tree is small, or has overrun
	timed            bool // the time of each leaf is being taken
	window
}

// A window is the time since the last report.
type window struct {
	since            ros.Monotonic
	scheduled, early int
	troubled         bool // it had an overrun or a missed deadline
	longest, latest  time.Duration
	slowest          *bt.Node
	slowestTook      time.Duration
}

func (e *Executor) openDiagnostics() (err error) {
	d := &e.diagnostics
	d.since = e.node.Now()
	d.publisher, err = e.node.Advertise("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", ros.DefaultQoS)
	if err != nil {
		return err
	}
	// The executor's word on its own health must not satisfy a guard on the robot's.
	e.runtime.Ignore(d.publisher.GUID())
	e.node.Every(diagnosticsPeriod, func() {
		if d.publisher.Subscribers() > 0 {
			e.warn(d.publisher.Publish(e.diagnose()))
		}
		d.window = window{since: e.node.Now()}
	})
	return nil
}

func (d *diagnostics) treeChanged(tree *bt.Tree) {
	d.slowest, d.timed = nil, false
	d.worthTiming = tree != nil && tree.Len() <= smallTree
}

// timeLeaves precedes a tick.
func (e *Executor) timeLeaves() {
	d := &e.diagnostics
	wanted := d.worthTiming && d.publisher.Subscribers() > 0
	if wanted == d.timed {
		return
	}
	d.timed = wanted
	if wanted {
		e.program.Tree.Record(func() time.Duration { return e.node.Now().Sub(0) })
	} else {
		e.program.Tree.Record(nil)
	}
}

// measure takes the last tick into account.
func (e *Executor) measure() {
	d, tick, tree := &e.diagnostics, &e.schedule.tick, e.program.Tree
	if tick.Early {
		d.early++
	} else {
		d.scheduled++
	}
	d.missed += tick.Missed
	d.longest, d.latest = max(d.longest, tick.Took), max(d.latest, tick.Lateness)
	if leaf, took := tree.Slowest(); took > d.slowestTook {
		d.slowest, d.slowestTook = leaf, took
	}
	overran := tick.Took > e.schedule.period
	d.troubled = d.troubled || overran || tick.Missed > 0
	if overran {
		d.overruns++
		d.worthTiming = true
	}
}

func (e *Executor) diagnose() *diagnosticArray {
	report := &diagnosticArray{Status: []diagnosticStatus{e.diagnoseLoop(), e.diagnoseConditions(), e.diagnoseGoals()}}
	report.Header.Stamp = ros.StampOf(e.node.Time())
	for i := range report.Status {
		s := &report.Status[i]
		s.Name, s.HardwareID = e.node.FullName()[1:]+": "+s.Name, "none"
	}
	return report
}

func (e *Executor) diagnoseLoop() diagnosticStatus {
	d := &e.diagnostics
	s := diagnosticStatus{Name: "loop", Message: e.State().String()}
	s.add("tick rate (Hz)", fmt.Sprintf("%.1f", 1/e.schedule.period.Seconds()))
	s.add("achieved rate (Hz)", fmt.Sprintf("%.1f", float64(d.scheduled)/e.node.Now().Sub(d.since).Seconds()))
	s.add("early ticks", strconv.Itoa(d.early))
	s.add("longest tick", d.longest.String())
	s.add("worst lateness", d.latest.String())
	s.add("overruns", strconv.Itoa(d.overruns))
	s.add("missed ticks", strconv.Itoa(d.missed))
	if d.slowest != nil {
		s.add("slowest leaf", fmt.Sprintf("%s (%s)", d.slowest.Name(), d.slowestTook))
	}
	if d.troubled {
		s.raise(levelWarn, "ticks overran or were missed")
	}
	for i, missing := range e.WaitingFor() {
		if e.run.state == Waiting {
			s.raise(levelWarn, "waiting: "+missing)
		}
		s.add("waiting for "+strconv.Itoa(i+1), missing)
	}
	for _, h := range e.hooks {
		if h.Diagnose != nil {
			h.Diagnose(s.add)
		}
	}
	return s
}

func (e *Executor) diagnoseConditions() diagnosticStatus {
	s := diagnosticStatus{Name: "conditions", Message: "all known"}
	for _, c := range e.Conditions() {
		why := c.Why()
		if why != "" {
			why = "unknown: " + why
			s.raise(levelWarn, c.Node().Name()+" is "+why)
		}
		s.add(c.Node().Name(), cmp.Or(why, c.Answer().String()))
	}
	return s
}

func (e *Executor) diagnoseGoals() diagnosticStatus {
	s := diagnosticStatus{Name: "goals", Message: "no unconfirmed cancel"}
	for g := range e.Goals() {
		if g.Overdue() {
			s.raise(levelError, g.String()+": "+g.Ending())
		}
		s.add(g.String(), g.State())
	}
	return s
}
