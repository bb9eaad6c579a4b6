package scenario

import (
	"errors"
	"fmt"
	"io"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/source"
)

const (
	// MaxMissionTime is the longest that a scenario may last, in virtual time.
	MaxMissionTime = 24 * time.Hour

	defaultWithin = time.Second
	// The network is as good as instant. Settling is ample for what is on its way to arrive, and for
	// new endpoints to find each other.
	latency  = time.Microsecond
	settling = 20 * latency
	// slack keeps those microseconds from failing a step whose time is exact.
	slack = time.Millisecond
)

// A Session is an executor in a scripted world. The executor takes its first turn, and the clock
// starts, with the first step that lets time pass; the steps before that set the scene.
type Session struct {
	net      *memnet.Network
	process  *memnet.Participant // the executor's
	executor *executor.Executor
	args     ros.Args
	opts     Options
	state    statefile.Memory // in place of state_file
	world

	started  bool
	origin   ros.Monotonic
	mark     time.Duration // when the last step happened; `within` counts from it
	events   []event
	recent   int               // the first event since the last step that acted
	since    time.Duration     // the last `at`; no event before it meets an expectation
	runs     int               // that have started
	payloads map[string][]byte // the newest by name, which an equal one shares
	recorded int               // bytes
	trace    trace
}

// Start loads a tree. The head is YAML with a scenario's keys, other than name and steps, and its
// paths are relative to the directory of file.
func Start(file string, head []byte, opts Options) (*Session, error) {
	top, err := source.ParseYAML(file, head)
	if err != nil {
		return nil, err
	}
	w := &source.Walker{File: file}
	args := readHead(w, top, w.Fields(top, headKeys...))
	if err := w.Err(); err != nil {
		return nil, err
	}
	return start(file, args, opts)
}

func start(file string, args ros.Args, opts Options) (*Session, error) {
	s := &Session{net: memnet.New(memnet.Options{Latency: latency}), payloads: map[string][]byte{}, trace: trace{limit: traceLines}}
	s.args, s.opts = args, opts
	if opts.WholeTrace {
		s.trace.limit = wholeTraceLines
	}
	if err := s.launch(); err != nil {
		return nil, err
	}
	if err := errors.Join(unusedIn(file, s.executor), s.openWorld()); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// launch starts a process of the executor. Before the clock starts, it takes no turn.
func (s *Session) launch() error {
	extensions := []executor.Extension{{Attach: func(e *executor.Executor) error {
		s.observe(e, s.opts.Coverage)
		return nil
	}}}
	extensions = append(extensions, s.opts.extensions()...)
	if s.started {
		extensions = append(extensions, executor.Extension{Attach: func(e *executor.Executor) error {
			e.HoldStart("this node was started again after a crash; call " + e.Node().FullName() + "/start to run the tree")
			return nil
		}})
	}
	discard := zapcore.NewCore(zapcore.NewConsoleEncoder(zapcore.EncoderConfig{}), zapcore.AddSync(io.Discard), zap.DebugLevel)
	launched, err := memexec.Launch(s.net, memexec.Options{Options: executor.Options{
		Args: s.args, Log: zap.New(discard, zap.Hooks(s.logged)), Minimal: true, Extensions: extensions, State: &s.state,
	}})
	if err != nil {
		return err
	}
	s.executor, s.process = launched.Executor, launched.Process
	s.process.Drive(nil)
	if s.started {
		s.process.Drive(s.turn)
	}
	return nil
}

// unusedIn makes errors of the executor's warnings about a scenario's misspelt parameters, which a
// test that passes would never show.
func unusedIn(file string, e *executor.Executor) error {
	var errs source.Errors
	for _, err := range e.Node().Params().Unused() {
		if err.File == file {
			errs = append(errs, err)
		}
	}
	return errs.Err()
}

func (s *Session) observe(e *executor.Executor, coverage *Coverage) {
	var reach func(*bt.Node)
	inRun := false
	e.Observe(executor.Hooks{
		Loaded: func(tree *bt.Tree) { reach = coverage.add(tree) },
		Ticked: func(tick *executor.Tick) {
			for event := range e.Tree().Changes() {
				s.trace.addChange(s.Now(), tick.Number, event)
				if event.To != bt.Skipped {
					reach(event.Node)
				}
			}
		},
		Event: func(ev executor.Event) {
			inRun = inRun || ev.Kind == executor.RunResumed && s.runs > 0 // perhaps a run from before a crash
			if ev.Kind == executor.RunStarted {
				s.runs++
			}
			// Stopping a tree that is still waiting to start is no end of a run.
			if inRun = inRun || ev.Kind == executor.RunStarted; inRun && ev.Kind == executor.RunEnded {
				inRun = false
				s.record(event{kind: "end", name: endings[ev.Status], text: ev.Text})
			}
		},
	})
}

func (s *Session) logged(entry zapcore.Entry) error {
	s.trace.add(s.Now(), "log", entry.Message)
	s.record(event{kind: "log", text: entry.Message})
	return nil
}

// Close releases the executor.
func (s *Session) Close() { _ = s.executor.Close() }

// Executor returns the executor under test.
func (s *Session) Executor() *executor.Executor { return s.executor }

// Network returns the network, to add nodes or faults of one's own.
func (s *Session) Network() *memnet.Network { return s.net }

// Now returns the mission time.
func (s *Session) Now() time.Duration {
	if !s.started {
		return 0
	}
	return s.net.Now().Sub(s.origin)
}

// Trace returns the last things that happened.
func (s *Session) Trace() []string { return s.trace.lines() }

// Steps takes a YAML list of steps, up to the first that fails.
func (s *Session) Steps(file string, text []byte) error {
	top, err := source.ParseYAML(file, text)
	if err != nil {
		return err
	}
	w := &source.Walker{File: file}
	steps := readSteps(w, top)
	if err := w.Err(); err != nil {
		return err
	}
	return s.take(steps)
}

func (s *Session) take(steps []*step) error {
	s.listenAhead(steps)
	for _, st := range steps {
		if err := s.reach(st); err != nil {
			return err
		}
		s.trace.add(s.Now(), fmt.Sprintf("line %d", st.node.Line), st.String()+st.origin())
		err := st.run(s, st)
		// A fault in the step comes first: what it went on to do may have had no meaning.
		if st.Add(st.node, s.fault); st.Err() != nil {
			return st.Err()
		}
		if _, failed := errors.AsType[Failure](err); failed {
			return err
		} else if err != nil {
			return st.invalid("%v", err)
		}
	}
	return nil
}

// reach lets time pass until a step's `at`.
func (s *Session) reach(st *step) error {
	if st.options["at"] == nil {
		return nil
	}
	at := st.Duration(st.options["at"])
	if at+slack < s.Now() && st.Err() == nil {
		return st.failed("the step is at %v, but those before it took until %v", at, rounded(s.Now()))
	}
	if at > 0 {
		s.runTo(st, at, never)
	}
	s.mark, s.since = s.Now(), at-slack
	return st.Err()
}

func (s *Session) wait(st *step) error {
	s.runTo(st, later(s.Now(), st.Duration(st.arg)), never)
	s.mark = s.Now()
	return nil
}

// acted starts the stretch of time that the next expectations look at. A step calls it just before
// it acts. What the executor has already sent belongs to the stretch before.
func (s *Session) acted() {
	s.net.RunFor(settling)
	s.mark, s.recent = s.Now(), len(s.events)
}

// deadline returns when a step's `within` runs out, and its length.
func (s *Session) deadline(st *step) (end, within time.Duration) {
	within = st.duration("within", defaultWithin)
	return later(s.mark+slack, within), within
}

// runTo lets mission time pass until done holds, and reports whether it did. It does nothing for
// a step with a fault.
func (s *Session) runTo(st *step, end time.Duration, done func() bool) bool {
	if end > MaxMissionTime+time.Second {
		st.Errorf(st.node, "the scenario would last longer than the limit of %v", MaxMissionTime)
	}
	if st.Err() != nil {
		return false
	}
	if !s.started {
		s.net.RunFor(settling)
		s.started, s.origin = true, s.net.Now()
		s.process.Drive(s.turn)
	}
	return s.net.RunUntil(max(end-s.Now(), 0), func() bool { return s.fault != nil || done() }) && s.fault == nil
}

func (s *Session) turn() ros.Monotonic {
	next := s.executor.Turn()
	if done, _ := s.executor.Done(); done {
		s.process.Drive(nil)
	}
	return next
}

func rounded(d time.Duration) time.Duration { return d.Round(slack) }

func never() bool { return false }

func later(t, d time.Duration) time.Duration { return t + min(d, ros.Never-t) }
