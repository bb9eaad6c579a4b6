package ros_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

const intType = "std_msgs/msg/Int32"

type number struct{ Data int }

func TestFollowHearsEveryKindOfPublisherOnceAndInOrder(t *testing.T) {
	kinds := []ros.QoS{{Depth: 99}, {BestEffort: true}, {Latched: true, Depth: 99}, {BestEffort: true, Latched: true}}
	for seed := range uint64(200) {
		w := newWorld(t, memnet.Options{Seed: seed, Jitter: 3 * time.Millisecond, Discovery: 20 * time.Millisecond})
		heard := make([][]int, len(kinds))
		sub := must(ros.Listen(w.node("listener"), "n", intType, func(m number) {
			heard[m.Data/100] = append(heard[m.Data/100], m.Data%100)
		}))
		talker := w.node("talker")
		w.RunFor(time.Duration(seed%2) * time.Second)
		for _, k := range rand.New(rand.NewPCG(seed, 0)).Perm(len(kinds)) {
			pub := must(talker.Advertise("n", intType, kinds[k]))
			for i := range 40 {
				check(t, pub.Publish(number{k*100 + i}))
				w.RunFor(5 * time.Millisecond)
			}
		}
		w.settle()
		equal(t, sub.Publishers(), len(kinds))
		for k, list := range heard {
			if len(list) < 20 || list[len(list)-1] != 39 || !slices.IsSorted(list) || len(slices.Compact(slices.Clone(list))) != len(list) {
				t.Fatalf("seed %d, %+v: heard %v", seed, kinds[k], list)
			}
			if !kinds[k].BestEffort && !kinds[k].Latched && list[0]+len(list) != 40 && seed%2 == 1 {
				t.Fatalf("seed %d: a reliable publisher's messages have a gap: %v", seed, list)
			}
		}
	}
}

func TestFollowGetsWhatWasLatchedBeforeIt(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	pub := must(w.node("talker").Advertise("n", intType, ros.LatchedQoS))
	check(t, pub.Publish(number{1}))
	check(t, pub.Publish(number{2}))
	var heard []number
	sub := must(ros.Listen(w.node("listener"), "n", intType, func(m number) { heard = append(heard, m) }))
	var gone ros.GUID
	sub.Gone = func(g ros.GUID, _ bool) { gone = g }
	w.settle()
	equal(t, heard, []number{{2}})
	check(t, pub.Close())
	w.settle()
	equal(t, gone, pub.GUID())
	wantError(t, pub.Publish(number{3}), "closed")
}

func TestOtherSubscriptionsGetEachMessageBeforeFollowNew(t *testing.T) {
	for seed := range uint64(50) {
		w := newWorld(t, memnet.Options{Seed: seed, Jitter: 20 * time.Millisecond})
		pub := must(w.node("talker").Advertise("n", intType, ros.DefaultQoS))
		listener := w.node("listener")
		var state []number
		must(ros.Listen(listener, "n", intType, func(m number) { state = append(state, m) }))
		events := 0
		must(listener.FollowNew("n", pub.Type(), 10, func([]byte, ros.GUID) {
			events++
			if len(state) < events {
				t.Fatalf("seed %d: message %d is an event before it is the state", seed, events)
			}
		}))
		w.settle()
		for i := range 3 {
			check(t, pub.Publish(number{i}))
		}
		w.settle()
		equal(t, events, 3)
		equal(t, state, []number{{0}, {1}, {2}})
	}
}

// `ros2 topic pub --once` latches, publishes at its first match, and leaves.
func TestFollowHearsAPublisherThatLeavesAtOnce(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	var heard []number
	must(ros.Listen(w.node("listener"), "n", intType, func(m number) { heard = append(heard, m) }))
	cli := w.node("cli")
	w.settle()
	for i := range 40 {
		pub := must(cli.Advertise("n", intType, ros.LatchedQoS))
		check(t, pub.Publish(number{i}))
		check(t, pub.Close())
		w.settle()
	}
	equal(t, len(heard), 40)
}

func TestMismatchesAreNamed(t *testing.T) {
	for cause, publisher := range map[string]ros.Endpoint{
		"has type std_msgs/msg/Bool, not std_msgs/msg/Int32": {Type: "std_msgs::msg::dds_::Bool_", QoS: ros.LatchedQoS},
		"has reliability best_effort":                        {Type: "std_msgs::msg::dds_::Int32_", QoS: ros.SensorQoS},
		"has durability volatile":                            {Type: "std_msgs::msg::dds_::Int32_", QoS: ros.DefaultQoS},
		"has another definition of std_msgs/msg/Int32":       {Type: "std_msgs::msg::dds_::Int32_", QoS: ros.LatchedQoS, UserData: "typehash=RIHS01_00;"},
	} {
		w := newWorld(t, memnet.Options{})
		sub := must(w.node("listener").Subscribe("n", must(types.Message(intType)), ros.LatchedQoS, func([]byte, ros.GUID) {
			t.Errorf("heard a publisher that %s", cause)
		}))
		publisher.Topic = "rt/n"
		writer := must(w.Join().NewWriter(publisher))
		w.settle()
		must(writer.Write([]byte{0, 1, 0, 0, 1, 0, 0, 0}, ros.SampleID{}))
		w.settle()
		wantError(t, sub.Mismatch(), "a publisher of /n "+cause)
		w.wantLog(cause)
		check(t, writer.Close())
		w.settle()
		check(t, sub.Mismatch())
	}
}

func TestUndecodableMessageIsLoggedNowAndThen(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n := w.node("n")
	must(ros.Listen(n, "n", intType, func(m number) { t.Errorf("heard %v", m) }))
	pub := must(n.Advertise("n", intType, ros.DefaultQoS))
	for range 15 {
		check(t, pub.Write([]byte{0, 1, 0, 0, 1}))
		w.settle()
	}
	equal(t, w.logs.FilterMessageSnippet("truncated").Len(), 2)
}

func TestReceivingAllocatesNothing(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	heard := 0
	must(w.node("listener").Follow("n", must(types.Message(intType)), 10, func([]byte, ros.GUID) { heard++ }))
	pub := must(w.node("talker").Advertise("n", intType, ros.SensorQoS))
	w.settle()
	payload := must(pub.Type().Marshal(nil, number{1}))
	equal(t, testing.AllocsPerRun(100, func() {
		check(t, pub.Write(payload))
		w.settle()
	}), 0)
	equal(t, heard, 101)
}
