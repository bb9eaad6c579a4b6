package scenario

import (
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

// namedProcesses returns the server that a step names, or else the publishing nodes.
func (s *Session) namedProcesses(st *step) (*server, []*sender) {
	if l := s.linkNamed(st, sendsGoals, calls); l != nil && st.options["from"] == nil {
		return s.servers[l.name], nil
	}
	return nil, sendersOf(s.namedFeeds(st, sendsGoals, calls))
}

func (s *Session) kill(st *step) error {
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
	if sv := s.server(st, sendsGoals, calls); sv != nil {
		s.acted()
		sv.process.Freeze(min(st.duration("thaw_after", ros.Never), 2*MaxMissionTime))
	}
	return nil
}
