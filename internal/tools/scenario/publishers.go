package scenario

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

const (
	defaultEvery = 100 * time.Millisecond
	minEvery     = 100 * time.Microsecond
	maxSenders   = 100 // of one topic
)

// A sender is a process with one node that publishes. Its name is a `from`; steps with no `from`
// use a node named after their topic. What it was told to publish outlasts a restart.
type sender struct {
	name    string // the node's full name
	node    *ros.Node
	process *memnet.Participant
	feeds   []*feed
}

// A feed is what one sender publishes on one topic.
type feed struct {
	sender  *sender
	topic   *link
	typ     *rosmsg.Type
	message script.Value
	every   time.Duration
	silent  bool

	publisher *ros.Publisher // nil while the feed is out of the graph
	repeat    *ros.Timer
}

var notInNodeName = lazy.Regexp(`[^A-Za-z0-9_]`)

// nodeName turns a `from`, which may be any text, into a valid full name.
func nodeName(from string) string {
	name := ""
	for part := range strings.FieldsFuncSeq(from, func(r rune) bool { return r == '/' }) {
		if part[0] >= '0' && part[0] <= '9' {
			part = "node_" + part
		}
		name += "/" + notInNodeName().ReplaceAllString(part, "_")
	}
	return cmp.Or(name, "/_")
}

func (sd *sender) alive() bool { return sd.process != nil && !sd.process.Gone() }

func (s *Session) publish(st *step) error {
	topic := s.lookup(st, subscribes)
	t, message := s.message(st, "with", topic, "")
	every, from := st.duration("every", defaultEvery), st.Text(st.options["from"])
	if t == nil || st.Err() != nil {
		return nil
	}
	if every < minEvery {
		return st.invalid("every must be at least %v, or never", minEvery)
	}
	f := s.feedOf(topic, nodeName(cmp.Or(from, topic.name+"_publisher")))
	if len(s.feeds[topic.name]) > maxSenders {
		return st.invalid("%s has more than the limit of %d publishers", topic.name, maxSenders)
	}
	if f.typ != t {
		s.withdraw(f)
	}
	f.topic, f.typ, f.message, f.every, f.silent = topic, t, message, every, false
	if err := s.advertise(f); err != nil {
		return err
	}
	s.acted()
	s.speak(f)
	return nil
}

// feedOf returns the feed of a node on a topic, and makes either if it is new.
func (s *Session) feedOf(topic *link, node string) *feed {
	if s.senders[node] == nil {
		s.senders[node] = &sender{name: node}
	}
	sd := s.senders[node]
	for _, f := range s.feeds[topic.name] {
		if f.sender == sd {
			return f
		}
	}
	f := &feed{sender: sd}
	sd.feeds = append(sd.feeds, f)
	s.feeds[topic.name] = append(s.feeds[topic.name], f)
	return f
}

// advertise brings a feed into the graph, and starts its process if that is not running.
func (s *Session) advertise(f *feed) (err error) {
	if sd := f.sender; !sd.alive() {
		last := strings.LastIndex(sd.name, "/")
		sd.node, sd.process, err = s.net.NewNarrowNode(ros.Options{
			Namespace: sd.name[:last], Name: sd.name[last+1:], Types: s.types(), Minimal: true,
		})
	}
	if err != nil || f.publisher != nil {
		return err
	}
	f.publisher, err = f.sender.node.NewPublisher(f.topic.name, f.typ, ros.QoS{Latched: f.topic.latched || f.every == ros.Never, Depth: 1})
	if err == nil {
		s.net.RunUntil(settling, func() bool { return f.publisher.Subscribers() > 0 })
	}
	return err
}

// speak sends a feed's message, with the time in each header that has none, and goes on repeating it.
func (s *Session) speak(f *feed) {
	var stamps []*script.Value
	message := withStamps(f.typ.AsField(), f.message, &stamps)
	send := func() {
		for _, stamp := range stamps {
			*stamp = script.Float(f.sender.node.Time().Seconds())
		}
		s.check(f.publisher.Publish(message))
	}
	f.repeat.Stop()
	if f.every != ros.Never {
		f.repeat = f.sender.node.Every(f.every, send)
	}
	send()
}

// withdraw takes a feed out of the graph cleanly.
func (s *Session) withdraw(f *feed) {
	f.repeat.Stop()
	if f.publisher != nil {
		s.check(f.publisher.Close())
		f.publisher = nil
	}
}

// namedFeeds returns the feeds that a step names: all those of a node, all those on a topic, or
// the one `from` a node on a topic. It returns none after noting a fault in the step.
func (s *Session) namedFeeds(st *step, otherUses ...role) []*feed {
	from := st.options["from"]
	sd := s.senders[nodeName(st.Text(st.arg))]
	if sd != nil && from == nil && s.linkNamed(st, subscribes) == nil {
		return sd.feeds
	}
	topic := s.lookup(st, append(otherUses, subscribes)...)
	if topic == nil {
		return nil
	}
	feeds := slices.DeleteFunc(slices.Clone(s.feeds[topic.name]), func(f *feed) bool {
		return from != nil && f.sender.name != nodeName(st.Text(from))
	})
	if len(feeds) == 0 {
		st.Errorf(st.node, "no step has published that; a topic is silent until one does")
	}
	return feeds
}

func sendersOf(feeds []*feed) (senders []*sender) {
	for _, f := range feeds {
		senders = append(senders, f.sender)
	}
	return slices.Compact(senders)
}

func (s *Session) silence(st *step) error {
	feeds := s.namedFeeds(st)
	s.acted()
	for _, f := range feeds {
		f.silent = true
		f.repeat.Stop()
	}
	return nil
}

// leave closes publishers, and ends the processes that are left with none.
func (s *Session) leave(st *step) error {
	feeds := s.namedFeeds(st)
	s.acted()
	for _, f := range feeds {
		s.withdraw(f)
		if !slices.ContainsFunc(f.sender.feeds, func(f *feed) bool { return f.publisher != nil }) {
			s.check(f.sender.process.Close())
		}
	}
	return nil
}

func (s *Session) killSender(sd *sender) {
	s.crash(sd.process)
	for _, f := range sd.feeds {
		f.publisher, f.repeat = nil, nil
	}
}

func (s *Session) restartSender(sd *sender) error {
	s.killSender(sd)
	for _, f := range sd.feeds {
		if err := s.advertise(f); err != nil {
			return err
		}
	}
	s.net.RunFor(settling) // until the node's name is known
	for _, f := range sd.feeds {
		if !f.silent {
			s.speak(f)
		}
	}
	return nil
}
