package ros_test

import (
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A stockNode reads ros_discovery_info as one distribution does.
type stockNode struct {
	*memnet.Participant
	short int    // how many samples had the 16-byte layout
	name  string // of the node in the newest sample, if it could read one
}

func newStockNode(w *world, distro string) *stockNode {
	info := must(rosmsg.NewRegistry(distro).Message("rmw_dds_common/msg/ParticipantEntitiesInfo"))
	e := ros.Endpoint{Topic: "ros_discovery_info", Type: info.DDSName(), QoS: ros.QoS{Latched: true, Depth: 100}}
	if distro != "humble" {
		e.UserData = "typehash=" + info.Hash() + ";"
	}
	s := &stockNode{Participant: w.Join()}
	must(s.NewReader(e))
	s.Drive(func() ros.Monotonic {
		for ev := new(ros.Event); s.Next(ev); {
			if ev.Kind != ros.Sample {
				continue
			}
			s.short += int(ev.Payload[rosmsg.HeaderSize+16])
			s.name = ""
			if message, err := info.Decode(ev.Payload); err == nil {
				for _, node := range message.Get("node_entities_info_seq").Items() {
					s.name = node.Get("node_name").Text()
				}
			}
		}
		return ros.Never
	})
	return s
}

func TestLayoutFollowsThePeers(t *testing.T) {
	w := newWorld(t, memnet.Options{Discovery: 20 * time.Millisecond})
	n := w.node("n")
	w.settle()
	first := newStockNode(w, "jazzy")
	w.RunFor(2 * time.Second)
	second := newStockNode(w, "jazzy")
	w.RunFor(2 * time.Second)
	equal(t, []string{first.name, second.name}, []string{"n", "n"})
	equal(t, n.Graph().Nodes(), []string{"/n"})

	humble := newStockNode(w, "humble")
	w.settle()
	must(n.Advertise("x", intType, ros.DefaultQoS))
	newStockNode(w, "jazzy")
	w.settle()
	equal(t, []any{humble.name, humble.short, first.name}, []any{"n", 0, ""})

	check(t, humble.Close())
	w.settle()
	equal(t, first.name, "n")
}

func TestShortLayoutNeedsEvidence(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	w.node("n")
	w.node("n")
	w.RunFor(time.Millisecond)
	humble := newStockNode(w, "humble")
	w.settle()
	equal(t, []any{humble.name, humble.short}, []any{"n", 0})

	w = newWorld(t, memnet.Options{})
	_, _, err := w.NewNode(ros.Options{Name: "n", Types: types, Distro: "humble"})
	check(t, err)
	jazzy := newStockNode(w, "jazzy")
	w.settle()
	equal(t, jazzy.short, 0)
}
