package rmw

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/ros"
)

const boolType = "std_msgs::msg::dds_::Bool_"

// A rig is a graph with a clock, which describes each update in words.
type rig struct {
	*graph
	t     *testing.T
	now   ros.Monotonic
	names map[ros.GUID]string // of the nodes that were found
}

func newRig(t *testing.T) *rig {
	return &rig{graph: newGraph("/us", "rmw_zenoh_cpp"), t: t, names: map[ros.GUID]string{}}
}

func (r *rig) open(name string, kind role) *local {
	l := &local{name: name, role: kind, Endpoint: ros.Endpoint{Topic: topicPrefix + name, Type: boolType}}
	l.guid = guidOf(prefixOf("us"), fmt.Sprint(len(r.locals)))
	r.add(l)
	return l
}

func writerOf(node string, id byte) listing {
	return listing{gid: gid{15: id}, node: node, typ: boolType, writer: true}
}

// want checks the next update: +node is found, -node lost, = a match and ! the end of one.
func (r *rig) want(want string) {
	r.t.Helper()
	arrivals, departures := r.update(r.now)
	var got []string
	for _, ev := range slices.Concat(arrivals, departures) {
		switch ev.Kind {
		case ros.ReaderFound, ros.WriterFound:
			r.names[ev.Remote] = ev.Node
			got = append(got, "+"+ev.Node)
		case ros.Lost:
			if ev.Clean {
				r.t.Error("rcl cannot tell that an endpoint left cleanly")
			}
			got = append(got, "-"+r.names[ev.Remote])
		case ros.Matched:
			got = append(got, "=")
		case ros.Unmatched:
			got = append(got, "!")
		}
	}
	slices.Sort(got)
	if text := strings.Join(got, " "); text != want {
		r.t.Errorf("got %q, want %q", text, want)
	}
}

func TestListedPublishersComeAndGo(t *testing.T) {
	r := newRig(t)
	sub := r.open("/stop", topicRole)
	deaf := writerOf("/b", 2)
	deaf.qos.BestEffort = true
	r.list("/stop", []listing{writerOf("", 1), deaf})
	r.want("+ +/b =")
	r.list("/stop", []listing{writerOf("/a", 1), deaf})
	r.want("+/a")
	if from := r.sender(sub, gid{15: 1}, r.now); r.names[from] != "/a" {
		t.Errorf("the sender is %q", r.names[from])
	}
	r.list("/stop", nil)
	r.want("! -/a -/b")
	if len(r.guids) != 0 {
		t.Errorf("%d gids are remembered", len(r.guids))
	}
}

func TestASenderThatIsNeverListedLeaves(t *testing.T) {
	r := newRig(t)
	sub := r.open("/stop", topicRole)
	late := r.sender(sub, gid{15: 1}, r.now)
	r.sender(sub, gid{15: 2}, r.now)
	r.want("")
	r.list("/stop", []listing{writerOf("/late", 1)})
	r.want("+/late =")
	r.now = r.now.Add(listingWait)
	r.want("+ -")
	if r.names[late] != "/late" {
		t.Errorf("the first sender became %q", r.names[late])
	}
}

func TestOurOwnPublisherIsListedOnceBesideATwin(t *testing.T) {
	r := newRig(t)
	own := &local{name: "/status", writer: true, gid: gid{15: 1}, guid: guidOf(prefixOf("us"), "status")}
	r.add(own)
	r.list("/status", []listing{writerOf("/us", 2), writerOf("/us", 1)})
	r.want("+/us +/us")
	if r.sender(own, gid{15: 1}, r.now) != own.guid || r.sender(own, gid{15: 2}, r.now) == own.guid {
		t.Error("our own message and the twin's are not told apart")
	}
}

func TestEachStatusPublisherIsAServerUntilItLeaves(t *testing.T) {
	const status = "/drive/_action/status"
	r := newRig(t)
	cancel := r.open("/drive/_action/cancel_goal", clientRole)
	r.list(status, []listing{writerOf("/nav", 1)})
	r.want("+/nav")
	cancel.available = true
	r.want("+ =")
	first := cancel.server

	cancel.available = false
	r.list(status, []listing{writerOf("/nav", 2), writerOf("/nav", 1)})
	r.want("+/nav")
	cancel.available = true
	r.want("+ =")
	if second := r.guids[gid{15: 2}].Prefix(); cancel.server != second || second == first {
		t.Error("replies are not taken to come from the restarted server")
	}
	r.list(status, []listing{writerOf("/nav", 2)})
	r.want("! - -/nav")
}

func TestATopicThatIsNoLongerUsedIsForgotten(t *testing.T) {
	r := newRig(t)
	sub := r.open("/stop", topicRole)
	r.list("/stop", []listing{writerOf("/a", 1)})
	r.want("+/a =")
	r.remove(sub)
	r.keepOnly(nil)
	r.want("! -/a")
}

func TestAServerOfTheOtherVendorIsShownButNotMatched(t *testing.T) {
	r := newRig(t)
	r.graph = newGraph("/us", "rmw_fastrtps_cpp")
	client := r.open("/trigger", clientRole)
	cyclone, fast := listing{gid: gid{0x01, 0x10, 15: 1}, node: "/cyclone"}, listing{gid: gid{0x01, 0x0f, 15: 1}, node: "/fast"}
	client.available, client.listedEnds = true, []listing{cyclone}
	r.want("+/cyclone")
	client.listedEnds = append(client.listedEnds, fast)
	r.want("+ +/fast =")
	for guid, node := range r.names {
		if want := map[bool]ros.Vendor{true: ros.CycloneDDS, false: ros.AnyRMW}[node == "/cyclone"]; guid.Vendor() != want {
			t.Errorf("%q has the vendor %x, want %x", node, guid.Vendor(), want)
		}
	}
}

func TestAPublisherStaysUntilItsLastMessageHadTimeToCome(t *testing.T) {
	r := newRig(t)
	r.open("/stop", topicRole)
	r.list("/stop", []listing{writerOf("/a", 1)})
	r.want("+/a =")
	for _, want := range []string{"", "", "! -/a"} {
		r.list("/stop", r.withLeavers("/stop", nil, r.now))
		r.want(want)
		r.now = r.now.Add(departureWait / 2)
	}
}
