package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/monitor"
	"github.com/btexec/btexec/pkg/script"
)

// look is a script for the tone that the tree shows a node in.
func look(node int) string {
	return fmt.Sprintf(`timeline.history.stateAt(timeline.history.frameAt(timeline.place)).look(view.tree.nodes[%d]).tone`, node)
}

// The tree is two conditions, 1 and 2, and the action 3.
func testHealth(t *testing.T, p *page) {
	x := newPuppet(t, guardedGoal(t, 2))
	p.serve(x)
	p.expect("#state", "running")
	p.expect("#cause", "(hidden)")

	x.say(`{"goals":[{"node":3,"server":"/navigate","state":"server gone"}]}`)
	p.expect("#goals", "✕ server gone")
	p.expect("#cause", "The goal of Drive on /navigate: server gone")
	p.expect("#state", "goal in doubt")
	p.await(look(3), "UNKNOWN")

	x.say(`{"goals":[],"conditions":[{"node":1,"answer":"false"}],
		"transitions":[{"node":1,"status":"FAILURE","phase":"reset"},{"node":3,"status":"HALTED","phase":"past"}]}`)
	p.expect("#state", "held")
	p.expect("#cause", "Waiting for IsSensor1, which is false")

	x.say(`{"run":{"state":"running","result":"FAILURE","cause":"run 1 ended"}}`)
	p.expect("#state", "blocked")

	x.say(`{"run":{"state":"paused","pause":"paused: a crash"}}`)
	p.expect("#cause", "The run is paused: a crash; it waits for a call of ~/resume")
	p.await(look(0), "PAUSED")

	x.say(`{"run":{"state":"waiting","waiting":"no message on /sensor2"},"conditions":[{"node":2,"answer":"unknown","age":-1}]}`)
	p.expect("#cause", "Waiting: no message on /sensor2")
	p.await(look(2), "UNKNOWN")

	// The condition that stopped the run stays marked when its topic is back.
	x.say(`{"run":{"state":"idle"},"transitions":[{"node":2,"status":"ABORTED","phase":"reset"}],"conditions":[{"node":2,"answer":"true"}]}`)
	p.expect("#state", "idle")
	p.await(look(2), "UNKNOWN")
}

func testLink(t *testing.T, p *page) {
	x := newPuppet(t, guardedGoal(t, 2))
	server := listen(t, "0", x)
	address := strings.Trim(strings.TrimPrefix(server.URL(), "http://"), "/")
	p.open(server.URL())
	expectLive := func() {
		t.Helper()
		p.expect("#connection", "● connected")
		p.expect("#notice", "(hidden)")
	}
	expectNotLive := func(why string) {
		t.Helper()
		p.expect("#connection", why)
		p.await(`/^Showing \d\d:\d\d:\d\d, not live/.test($("#notice").innerText)`, "true")
		p.expect("#state", "was running")
		p.expect("#conditions", "was true /sensor1 was 20 ms old")
		p.expect("#goals", "was executing")
		p.await(`document.title`, "NOT LIVE")
	}
	expectLive()

	p.clickEvent("first")
	x.say(`{"run":{"state":"idle","result":"FAILURE","cause":"the e-stop"},"events":[{"text":"third"}]}`)
	p.expect("#notice", "Now idle. ✕ the e-stop")
	expectNotLive("not live")
	p.expect("#events", "third")
	p.shoot("past")
	p.click("#return")
	expectLive()
	x.say(`{"run":{"state":"running"}}`)
	p.expect("#state", "running")

	func() {
		x.Lock()
		defer x.Unlock()
		expectNotLive("stalled")
	}()
	expectLive()

	// A zoomed timeline stays where it was put while the present moves on.
	p.turnWheel(p.pointAt(onStrip(500, 0)), -500)
	p.await(`timeline.strip.zoomed`, "true")
	p.await(`await new Promise((done) => setTimeout(done, 500, timeline.history.to)) < timeline.history.to`, "true")
	p.await(`timeline.strip.view.from < 500`, "true")
	p.click("#live")
	p.await(`timeline.strip.view.from > 500`, "true")

	// The same executor sends its history again, of which the page takes only what it has missed.
	_ = server.Close()
	expectNotLive("disconnected")
	p.shoot("disconnected")
	x.say(`{"events":[{"text":"fourth"}]}`)
	server = listen(t, address, x)
	p.await(`[...$("#events").children].map((event) => event.lastChild.textContent).join() + "."`, "fourth,third,second,first.")
	p.await(`$("#events").children.length`, "4")
	expectLive()

	x.stop()
	_ = server.Close()
	empty := journal.Start(journal.Options{})
	server = listen(t, address, &monitor.Live{Journal: empty})
	expectNotLive("no tree")
	empty.Close()
	_ = server.Close()
	listen(t, address, newPuppet(t, guardedGoal(t, 2)))
	p.expect("#events", "the executor restarted with no shutdown seen; nothing was heard for")
	p.expect("#events", "fourth")
	expectLive()
	p.shoot("restarted")
}

func testTooManyViewers(t *testing.T, p *page) {
	url := listen(t, "0", newPuppet(t, guardedGoal(t, 1))).URL()
	var leave func() error
	for range 16 {
		response, err := http.Get(url + "journal")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		leave = response.Body.Close
	}
	p.visit(url)
	p.expect("#notice", "The monitor serves 16 viewers at once")
	p.await(`document.body.innerText.includes("No tree")`, "false")
	_ = leave()
	p.expect("#connection", "● connected")
}

func testValues(t *testing.T, p *page) {
	rig := journaltest.New(t, `<root main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>
		<Pass name="IsClear"/><SubTree ID="Inner" limit="{floor}" _autoremap="true"/></Sequence></BehaviorTree>
		<BehaviorTree ID="Inner"><Sequence><ScriptCondition code="limit > 2 &amp;&amp; 'limit' != 'x'"/><Busy x="{stations[goal].x}"/></Sequence></BehaviorTree></root>`, 1)
	station, table := &script.Shape{Fields: []string{"x", "y"}}, new(script.Shape)
	var stations []script.Value
	for i := range 5000 {
		table.Fields = append(table.Fields, fmt.Sprint("s", i))
		stations = append(stations, script.Record(station, script.Float(float64(i)+0.5), script.Int(2)))
	}
	rig.Tree.Blackboard().Set("stations", script.Record(table, stations...))
	rig.Tree.Blackboard().Set("goal", script.String("s1"))
	rig.Tree.Blackboard().Set("floor", script.Int(3))
	rig.Tick()
	key := rig.Key()
	key.Tree.Nodes[1].Tests = []journal.Port{{Name: "succeed_if", Text: "len(msg.ranges) > 0 && msg.pose.x * 1e3 < limit.far && !msg.stop"}}
	field := func(name, value string) journal.Field {
		return journal.Field{Name: name, Value: journal.Value{JSON: []byte(value)}}
	}
	key.Conditions = []journal.Reading{{
		Node: 1, Answer: "true", Ports: []journal.Field{field("limit", `{"far":900}`)},
		Fields: []journal.Field{field("len(ranges)", "360"), field("pose.x", "0.25"), field("stop", "false")},
	}}
	p.replay(func(put func(*journal.Frame)) { put(key) })
	p.expect("#conditions", "360 > 0 && 0.25 * 1e3 < 900 && !false")
	p.expect("#blackboard", "▸ stations {s0: {x: 0.5, y: 2}, s1:")
	p.click("#blackboard [role=button]")
	p.expect("#blackboard", "s15: {x: 15.5, y: 2} … 4984 more")
	p.press("/limit >")
	p.expect("#node", "→ 3 > 2 && 'limit' != 'x'")
	p.press(escape + "/busy")
	p.expect("#node", "x {stations[goal].x} = 1.5")
	p.shoot("values")
}

func testNamesAndValuesStayText(t *testing.T, p *page) {
	const markup = `<img src=x onerror=alert(1)><b>bold</b>`
	escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(markup)
	rig := journaltest.New(t, `<Busy name="`+escaped+`" port="`+escaped+`"/>`, 1)
	rig.Tree.Blackboard().Set(markup, script.String(markup))
	rig.Tree.Blackboard().Set("nanoseconds", script.Int(1798872406902535123))
	key := rig.Key()
	key.Dropped, key.Run = 7, journal.Run{State: markup, Result: markup, Cause: markup}
	key.Events = []journal.Event{{Text: markup, Status: markup, Cause: true}}
	key.Goals = []journal.Goal{{Server: markup, State: markup, Feedback: journal.Value{Live: script.String(markup)}}}
	key.Conditions = []journal.Reading{{Topic: markup, Answer: "constructor", Reason: markup}}
	p.replay(func(put func(*journal.Frame)) { put(key) })
	p.clickAt(cardCentre(0))
	for _, panel := range []string{"#state", "#cause", "#events", "#node", "#goals", "#conditions", "#blackboard"} {
		p.expect(panel, markup)
	}
	p.await(`document.querySelectorAll("b, img").length`, "1") // the logo
	p.expect("#blackboard", "1798872406902535123")
	p.expect("#drops", "7 frames dropped")
}
