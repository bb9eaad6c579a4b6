package goals

import (
	"slices"

	"github.com/btexec/btexec/pkg/ros"
)

// updateServers updates the servers to which time can make a difference. The others rest until they
// get a goal or a message, or the graph changes, so a turn costs the same however many there are.
func (s *Supervisor) updateServers(now ros.Monotonic, graphChanged bool) {
	if graphChanged {
		for _, v := range s.servers {
			v.wake()
		}
	}
	for _, g := range s.goals {
		g.server.wake()
	}
	for _, v := range s.awake {
		v.update(now, graphChanged)
	}
	s.awake = slices.DeleteFunc(s.awake, func(v *Server) bool {
		v.awake = slices.ContainsFunc(v.hosts, v.unsettled)
		return !v.awake
	})
}

func (v *Server) wake() {
	if !v.awake {
		v.awake = true
		v.supervisor.awake = append(v.supervisor.awake, v)
	}
}

// unsettled reports whether a host has a goal, or anything about it is still to be found out.
func (v *Server) unsettled(h *host) bool {
	active := h.identified && (h.managed == nil || h.state == ros.Active)
	return h.contact != answering || h.introduction != introduced || v.action != nil && !active || v.busy(h)
}
