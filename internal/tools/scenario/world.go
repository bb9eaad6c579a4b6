package scenario

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A role is a way in which the executor uses a name. It completes "the executor has no".
type role string

const (
	subscribes  role = "subscription to"
	publishes   role = "publisher of"
	sendsGoals  role = "action client of"
	calls       role = "service client of"
	serves      role = "service"
	servesGoals role = "action server"
)

// world is everything but the executor.
type world struct {
	node    *ros.Node // for subscriptions and clients; each server and each sender is a process of its own
	found   map[role]map[string]*link
	servers map[string]*server
	senders map[string]*sender // by the node's full name
	feeds   map[string][]*feed // by topic
	callers map[string]*caller
	fault   error // met outside any step
}

// A link is a topic, service or action that the executor uses.
type link struct {
	name, typeName string
	latched        bool
	heard          bool // of one that the executor publishes
}

// openWorld stands in for each server as soon as the executor has a client of it.
func (s *Session) openWorld() (err error) {
	s.found = map[role]map[string]*link{}
	s.servers, s.callers = map[string]*server{}, map[string]*caller{}
	s.senders, s.feeds = map[string]*sender{}, map[string][]*feed{}
	if s.node, _, err = s.net.NewNode(s.nodeOptions("world")); err != nil {
		return err
	}
	watcher := s.net.Join()
	var ev ros.Event
	watcher.Drive(func() ros.Monotonic {
		for watcher.Next(&ev) {
			if ev.Kind != ros.Lost && ev.Remote.Prefix() == s.process.Participant().Prefix() {
				s.check(s.discovered(ev.Endpoint, ev.Kind == ros.WriterFound))
			}
		}
		return ros.Never
	})
	s.net.RunFor(settling)
	return s.fault
}

func (s *Session) nodeOptions(name string) ros.Options {
	return ros.Options{Name: name, Types: s.types(), Minimal: true}
}

func (s *Session) types() *rosmsg.Registry { return s.executor.Node().Types() }

func (s *Session) check(err error) { s.fault = cmp.Or(s.fault, err) }

func (s *Session) discovered(e ros.Endpoint, writer bool) error {
	pick := func(asWriter, asReader role) role {
		if writer {
			return asWriter
		}
		return asReader
	}
	name, typeName, isService := e.AsRequests()
	use := pick(calls, serves)
	if action, ok := strings.CutSuffix(name, roswire.SendGoalSuffix); ok && isService {
		name, typeName, use = action, strings.TrimSuffix(typeName, "_SendGoal"), pick(sendsGoals, servesGoals)
	} else if !isService {
		if name, typeName, ok = e.AsTopic(); !ok {
			return nil
		}
		use = pick(publishes, subscribes)
	}
	if strings.Contains(name, "/_action/") {
		return nil
	}
	return s.add(use, &link{name: name, typeName: typeName, latched: e.QoS.Latched})
}

func (s *Session) add(use role, i *link) error {
	if s.found[use] == nil {
		s.found[use] = map[string]*link{}
	}
	if old := s.found[use][i.name]; old != nil && old.typeName == i.typeName {
		old.latched = old.latched || i.latched
		return nil
	}
	s.found[use][i.name] = i
	switch use {
	case sendsGoals, calls:
		return s.addServer(i, use == sendsGoals)
	case publishes:
		// The executor's reports cost time to write, so they are heard only when a step names them.
		if i.name != "/diagnostics" && !strings.HasPrefix(i.name, s.executor.Node().FullName()+"/") {
			return s.listen(i)
		}
	}
	return nil
}

// resolve returns the absolute form of the name in a step, as the executor would.
func (s *Session) resolve(st *step) string {
	name, err := s.executor.Node().ResolveAction(st.Text(st.arg))
	if st.Err() == nil {
		st.Add(st.arg, err)
	}
	return name
}

// linkNamed returns what a step names, or nil. Unlike lookup, it finds no fault with the step.
func (s *Session) linkNamed(st *step, uses ...role) *link {
	name, _ := s.executor.Node().ResolveAction(st.arg.Value)
	for _, use := range uses {
		if l := s.found[use][name]; l != nil {
			return l
		}
	}
	return nil
}

// lookup returns what a step names, or nil after noting a fault in the step.
func (s *Session) lookup(st *step, uses ...role) *link {
	name := s.resolve(st)
	if st.Err() != nil {
		return nil
	}
	if l := s.linkNamed(st, uses...); l != nil {
		return l
	}
	if typ := st.options["type"]; typ != nil {
		i := &link{name: name, typeName: fullTypeName(st.Text(typ), uses[0])}
		if st.Err() == nil {
			st.Add(typ, s.add(uses[0], i))
		}
		if st.Err() != nil {
			return nil
		}
		s.net.RunFor(settling)
		return i
	}
	var known []string
	for _, use := range uses {
		known = slices.AppendSeq(known, maps.Keys(s.found[use]))
	}
	slices.Sort(known)
	hint := source.Suggest(name, known)
	if hint == "" && len(known) > 0 {
		hint = "; it has " + strings.Join(known, ", ")
	}
	st.Errorf(st.arg, "the executor has no %s %s%s", uses[0], name, hint)
	return nil
}

// fullTypeName spells a `type` option as discovery will.
func fullTypeName(name string, use role) string {
	if pkg, short, _ := strings.Cut(name, "/"); !strings.Contains(short, "/") {
		name = pkg + "/" + cmp.Or(map[role]string{sendsGoals: "action", calls: "srv"}[use], "msg") + "/" + short
	}
	return name
}

// message reads an option as a message of an interface's type, or of a part of it such as _Goal.
// It returns a nil type after noting a fault in the step.
func (s *Session) message(st *step, key string, i *link, part string) (*rosmsg.Type, script.Value) {
	if i == nil {
		return nil, script.Value{}
	}
	t, err := s.types().Message(i.typeName + part)
	var value script.Value
	if n := st.options[key]; err == nil && n != nil {
		value, err = t.FromYAML(st.File, n)
	}
	if st.Add(st.node, err); st.Err() != nil {
		return nil, script.Value{}
	}
	return t, value
}
