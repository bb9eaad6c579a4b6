package scenario

import (
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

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
