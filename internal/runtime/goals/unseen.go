package goals

// A host that seems dead gets no copy to follow, or a killed server would cost a stream of cancels
// for every goal until DDS drops it. But it may only be frozen, and then reads its requests when it
// thaws. So it keeps a list of them, and they become copies when it is heard again.

// maxUnseen bounds that list. A server decides in order, so its status shows the older ones first.
const maxUnseen = 32

// mayHave notes that the request of a goal may be waiting in the host's socket.
func (h *host) mayHave(g *Goal) {
	h.unseen = append(h.unseen[max(0, len(h.unseen)+1-maxUnseen):], g)
}

// followUnseen makes copies of the goals that left while a host seemed dead.
func (v *Server) followUnseen(h *host) {
	s := v.supervisor
	for _, of := range h.unseen {
		known := v.find(of.id, h)
		followed := known != nil && known.host == h
		if followed || h.hasFinished(of.id) {
			continue
		}
		g := v.newCopy(of, h)
		g.since = s.node.Now() // it has had no time to decide yet
		if of.phase == closed {
			s.Halt(g, originalEnded)
		}
		if g.halted() {
			s.report(Adopted, g)
		}
	}
	h.unseen = nil
}
