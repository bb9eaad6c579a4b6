package watchdog

import (
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/ros"
)

// The watchdog is new on the graph, and finds a topic's subscribers one by one. Each may find it a
// little later still, and a best-effort one gets nothing that was sent before. So the stop message is
// sent at once whenever a subscriber has appeared, and then again at growing gaps.
const (
	stopPoll     = 5 * time.Millisecond
	firstStopGap = 20 * time.Millisecond
	lastStopGap  = 640 * time.Millisecond
	// The search for subscribers lasts shortSearch once one has been found, and longSearch at most.
	shortSearch = 2 * time.Second
	longSearch  = 10 * time.Second
)

// A stopper publishes the stop messages of streams. It runs from its node's Spin.
type stopper struct {
	node    *ros.Node
	log     *zap.Logger
	pending int
}

// A stop is a stop message that is being published.
type stop struct {
	publisher *ros.Publisher
	payload   []byte
	began     ros.Monotonic
	timer     *ros.Timer

	subscribers int           // at the last look
	nextAt      ros.Monotonic // or ros.Never
	gap         time.Duration
	sent        bool
}

func (s *stopper) done() bool { return s.pending == 0 }

func (s *stopper) add(message leaf.StopMessage) error {
	st := &stop{payload: message.Payload, began: s.node.Now(), nextAt: ros.Never}
	typ, err := s.node.Types().Message(message.Type)
	if err == nil {
		st.publisher, err = s.node.NewPublisher(message.Topic, typ, message.QoS)
	}
	if err != nil {
		return fmt.Errorf("cannot publish the stop message on %s: %w", message.Topic, err)
	}
	s.pending++
	st.timer = s.node.Every(stopPoll, func() { s.look(st) })
	return nil
}

func (s *stopper) look(st *stop) {
	now, subscribers := s.node.Now(), st.publisher.Subscribers()
	if subscribers > st.subscribers {
		st.nextAt, st.gap = now, firstStopGap
	}
	st.subscribers = subscribers
	if now >= st.nextAt {
		s.send(st, now)
	}
	delivered := st.sent && st.nextAt == ros.Never && st.publisher.Acknowledged()
	if searched := now.Sub(st.began); searched >= longSearch || delivered && searched >= shortSearch {
		s.finish(st)
	}
}

func (s *stopper) send(st *stop, now ros.Monotonic) {
	if err := st.publisher.Write(st.payload); err != nil {
		s.log.Warn(err.Error())
	} else if !st.sent {
		st.sent = true
		s.log.Info("sent the stop message on " + st.publisher.Name())
	}
	st.nextAt = now.Add(st.gap)
	if st.gap > lastStopGap {
		st.nextAt = ros.Never
	}
	st.gap *= 2
}

func (s *stopper) finish(st *stop) {
	st.timer.Stop()
	s.pending--
	if !st.sent {
		s.log.Error("found no subscriber of " + st.publisher.Name() + " to send the stop message to")
	}
	if err := st.publisher.Close(); err != nil {
		s.log.Warn(err.Error())
	}
}
