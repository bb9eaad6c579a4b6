package observe

import (
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// maxFeedback is the size in bytes above which feedback is not copied out of the loop.
const maxFeedback = 64 << 10

// goalSampler remembers the live goals as they were last put in a frame.
type goalSampler struct {
	shown []journal.Goal
	marks []goalMark
}

type goalMark struct {
	id        ros.GoalID
	feedbacks uint64
}

// sample puts all live goals in frame if one has come, gone or changed state; if due, also for
// new feedback; and in any key frame.
func (s *goalSampler) sample(frame *journal.Frame, e *executor.Executor, epoch time.Time, due, key bool) {
	count, changed := 0, key
	for g := range e.Goals() {
		feedback, feedbacks := g.Feedback()
		if count == len(s.shown) {
			s.shown, s.marks = append(s.shown, journal.Goal{}), append(s.marks, goalMark{})
		}
		shown, mark := &s.shown[count], &s.marks[count]
		count++
		if shown.ID == "" || mark.id != g.ID() {
			*shown, *mark = journal.Goal{ID: g.ID().String(), Server: g.Action()}, goalMark{id: g.ID()}
		}
		if state := g.State(); state != shown.State || e.LeafOf(g) != shown.Node || due && feedbacks != mark.feedbacks {
			shown.State, shown.Node, mark.feedbacks, changed = state, e.LeafOf(g), feedbacks, true
			shown.Since = frame.Time
			if g.SentAt() != 0 {
				shown.Since = epoch.Add(g.SentAt().Sub(0)).UnixMicro()
			}
		}
		shown.Message = nil
		if action := g.Type(); action != nil && len(feedback) <= maxFeedback {
			shown.Message, shown.Type = feedback, action.FeedbackMessage
		}
	}
	if changed || count < len(s.shown) {
		s.shown, s.marks = s.shown[:count], s.marks[:count]
		frame.Goals = s.shown
	}
}
