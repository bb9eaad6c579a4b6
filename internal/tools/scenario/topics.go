package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

const (
	defaultEvery = 100 * time.Millisecond
	minEvery     = 100 * time.Microsecond
	maxSenders   = 100 // of one topic
)

// A feedKey names one of a topic's publishers.
type feedKey struct{ topic, from string }

type feed struct {
	publisher *ros.Publisher
	repeat    *ros.Timer
}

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
	key := feedKey{topic.name, from}
	f := s.feeds[key]
	if f == nil {
		if topic.senders++; topic.senders > maxSenders {
			return st.invalid("%s has more than the limit of %d publishers", topic.name, maxSenders)
		}
	}
	if f == nil || f.publisher.Type() != t {
		publisher, err := s.node.NewPublisher(topic.name, t, ros.QoS{Latched: topic.latched || every == ros.Never, Depth: 1})
		if err != nil {
			return err
		}
		f = &feed{publisher: publisher}
		s.feeds[key] = f
		s.net.RunUntil(settling, func() bool { return publisher.Subscribers() > 0 })
	}
	s.acted()
	send := s.sender(f.publisher, message)
	if f.repeat.Stop(); every != ros.Never {
		f.repeat = s.node.Every(every, send)
	}
	send()
	return nil
}

// sender returns a function that publishes a message, with the time in each header that has none.
func (s *Session) sender(p *ros.Publisher, message script.Value) func() {
	var stamps []*script.Value
	message = withStamps(p.Type().AsField(), message, &stamps)
	return func() {
		for _, stamp := range stamps {
			*stamp = script.Float(s.node.Time().Seconds())
		}
		s.check(p.Publish(message))
	}
}

// withStamps returns a copy of v that has a stamp in each header, and lists the stamps it added.
func withStamps(f *rosmsg.Field, v script.Value, added *[]*script.Value) script.Value {
	if f.Kind != rosmsg.Message {
		return v
	}
	items := slices.Clone(v.Items())
	if f.Array != rosmsg.Single {
		if len(items) == 0 {
			return v
		}
		for i, item := range items {
			items[i] = withStamps(f.Item(), item, added)
		}
		return script.List(items...)
	}
	if v.Kind() != script.KindRecord && v.Kind() != script.KindNone {
		return v
	}
	items = make([]script.Value, len(f.Type.Fields))
	for i := range items {
		field := &f.Type.Fields[i]
		if items[i] = v.Get(field.Name); f.Type.Name == "std_msgs/msg/Header" && field.Name == "stamp" && items[i].Kind() == script.KindNone {
			*added = append(*added, &items[i])
		} else if items[i].Kind() != script.KindNone || field.Name == "header" {
			items[i] = withStamps(field, items[i], added)
		}
	}
	return script.Record(f.Type.Shape, items...)
}

func (s *Session) silence(st *step) error {
	topic, from := s.lookup(st, subscribes), st.options["from"]
	if topic == nil {
		return nil
	}
	s.acted()
	found := false
	for key, f := range s.feeds {
		if key.topic == topic.name && (from == nil || key.from == st.Text(from)) {
			f.repeat.Stop()
			found = true
		}
	}
	if !found {
		return st.invalid("no step has published that; a topic is silent until one does")
	}
	return nil
}

// listen records what the executor publishes on a topic.
func (s *Session) listen(topic *link) error {
	t, err := s.types().Message(topic.typeName)
	if err != nil || topic.heard {
		return err
	}
	topic.heard = true
	_, err = s.node.Follow(topic.name, t, 1000, func(payload []byte, _ ros.GUID) {
		s.record(event{kind: "message", name: topic.name, typ: t, payload: payload})
	})
	return err
}

// listenAhead listens to the topics that steps will ask about.
func (s *Session) listenAhead(steps []*step) {
	for _, st := range steps {
		if strings.HasSuffix(st.verb, "_message") {
			if topic := s.found[publishes][s.resolve(st)]; topic != nil {
				s.check(s.listen(topic))
			}
		}
	}
}
