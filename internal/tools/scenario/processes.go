package scenario

import (
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// namedProcesses returns the server that a step names, or else the publishing nodes.
func (s *Session) namedProcesses(st *step) (*server, []*sender) {
	if l := s.linkNamed(st, sendsGoals, calls); l != nil && st.options["from"] == nil {
		return s.servers[l.name], nil
	}
	return nil, sendersOf(s.namedFeeds(st, sendsGoals, calls))
}

// namesExecutor reports whether a step is about the executor's own process. That can happen only to
// one that has been running.
func (s *Session) namesExecutor(st *step) bool {
	node := s.executor.Node()
	if name := st.arg.Value; name != node.Name() && name != node.FullName() && name != executor.DefaultName {
		return false
	}
	s.runTo(st, s.Now(), never)
	s.acted()
	return true
}

func (s *Session) kill(st *step) error {
	if s.namesExecutor(st) {
		s.process.Crash()
		return nil
	}
	sv, senders := s.namedProcesses(st)
	s.acted()
	if sv != nil {
		s.crash(sv.process)
	}
	for _, sd := range senders {
		s.killSender(sd)
	}
	return nil
}

func (s *Session) restart(st *step) error {
	if s.namesExecutor(st) {
		s.process.Crash()
		_ = s.executor.Close() // only releases memory, since its process is gone
		if err := s.launch(); err != nil {
			return err
		}
		s.net.RunFor(settling)
		return nil
	}
	sv, senders := s.namedProcesses(st)
	s.acted()
	if sv != nil {
		s.crash(sv.process)
		return s.startServer(sv)
	}
	for _, sd := range senders {
		if err := s.restartSender(sd); err != nil {
			return err
		}
	}
	return nil
}

// crash ends a process without a word, except before the clock starts: then it was never there.
func (s *Session) crash(process *memnet.Participant) {
	if s.started {
		process.Crash()
	} else {
		s.check(process.Close())
	}
}

func (s *Session) freeze(st *step) error {
	length := min(st.duration("thaw_after", ros.Never), 2*MaxMissionTime)
	if s.namesExecutor(st) {
		s.process.Freeze(length)
	} else if sv := s.server(st, sendsGoals, calls); sv != nil {
		s.acted()
		sv.process.Freeze(length)
	}
	return nil
}
