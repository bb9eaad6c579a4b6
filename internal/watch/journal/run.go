package journal

// Run is the executor's state, and why it is in it.
type Run struct {
	State   string `json:"state"`
	Number  uint64 `json:"number,omitempty"`
	Result  string `json:"result,omitempty"`  // once the run has ended
	Cause   string `json:"cause,omitempty"`   // of that result
	Waiting string `json:"waiting,omitempty"` // what keeps a run from starting or going on
	Pause   string `json:"pause,omitempty"`   // why it is paused
	LastHalt
}

// LastHalt is the run's latest halt. Once the run has ended or paused, it is the halt that came with
// that, if there was one.
type LastHalt struct {
	Halt     string `json:"halt,omitempty"` // the leaf, the cause and how its cancel went
	HaltTime int64  `json:"halt_time,omitempty"`
	HaltNode int    `json:"halt_node,omitempty"`
	HaltBy   int    `json:"halt_by,omitempty"`
}

// Follow takes in the events of a frame.
func (h *LastHalt) Follow(f *Frame) {
	for _, e := range f.Events {
		switch e.Kind {
		case LeafHalted:
			*h = LastHalt{Halt: e.Text, HaltTime: f.Time, HaltNode: e.Node, HaltBy: e.By}
		case CancelOverdue, GoalEnded:
			if e.Cause && h.Halt != "" && e.Node == h.HaltNode {
				h.Halt = e.Text
			}
		case RunStarted, RunResumed:
			*h = LastHalt{}
		case RunEnded, RunPaused:
			if h.HaltTime != f.Time {
				*h = LastHalt{}
			}
		case TreeLoaded:
			h.HaltNode, h.HaltBy = NoNode, NoNode // as its goal's events will now say
		}
	}
}
