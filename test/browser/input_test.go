package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
)

// guardedGoal returns a running tree with many conditions before its one action, which has a goal.
func guardedGoal(t *testing.T, conditions int) *journal.Frame {
	var guards strings.Builder
	for i := range conditions {
		fmt.Fprintf(&guards, `<Pass name="IsSensor%d"/>`, i+1)
	}
	rig := journaltest.New(t, `<ReactiveSequence>`+guards.String()+`<Busy name="Drive" x="2.5" y="-1"/></ReactiveSequence>`, 1)
	rig.Tick()
	key := rig.Key()
	key.Run = journal.Run{State: "running", Number: 1}
	for i := range conditions {
		key.Conditions = append(key.Conditions, journal.Reading{Node: i + 1, Topic: fmt.Sprint("/sensor", i+1), Answer: "true", Age: 0.02})
	}
	feedback := journal.Value{JSON: []byte(`{"distance_remaining":1.5,"recoveries":0,"a":1,"b":2,"c":3}`)}
	key.Goals = []journal.Goal{{Node: conditions + 1, Server: "/navigate", State: "executing", Since: key.Time, Feedback: feedback}}
	key.Events = []journal.Event{{Node: 1, Text: "first"}, {Node: 2, Text: "second"}}
	return key
}

func testKeyboard(t *testing.T, p *page) {
	p.serve(newPuppet(t, guardedGoal(t, 2)))
	p.click("#search")
	p.press("sensor 0,.-" + strings.Repeat(backspace, 5)) // the page's shortcuts are text here
	p.expect("#matches", "1 of 2")
	p.press(enter)
	p.expect("#node", "IsSensor2")
	p.press(escape + "/drive")
	p.await(`$("#search").value + "."`, "drive.")
	p.expect("#node", "x 2.5")

	// Tab passes through everything, and stops only once among the events.
	var stops []string
	for len(stops) < 40 && !strings.Contains(strings.Join(stops, " "), "live") {
		var stop string
		p.press(tab)
		p.eval(`document.activeElement.closest("[id]").id`, &stop)
		stops = append(stops, stop)
	}
	if got := strings.Join(stops, " "); !strings.HasPrefix(got, "follow") || !strings.Contains(got, "tree causes-only events goals-panel goals") ||
		!strings.Contains(got, "conditions conditions blackboard-panel") || !strings.HasSuffix(got, "timeline narrow live") {
		t.Errorf("Tab goes through %s", got)
	}

	p.clickEvent("second")
	p.expect("#node", "IsSensor2")
	p.press(arrowDown + enter)
	p.expect("#node", "IsSensor1")
	p.press(arrowUp + " ")
	p.expect("#node", "IsSensor2")
	p.expect("#play", "Play")
}

// hours puts five hours of frames, with a numbered event in each and a cause in every hundredth.
func hours(t *testing.T) func(func(*journal.Frame)) {
	key := guardedGoal(t, 2)
	key.Events = nil
	return func(put func(*journal.Frame)) {
		put(key)
		for i := 1; i <= 3600; i++ {
			event := journal.Event{Node: 3, Text: fmt.Sprintf("event %d.%200s", i, ""), Cause: i%100 == 0}
			if i == 2000 {
				event.Kind = journal.Restarted
			}
			timing := journal.Timing{Ticks: 1, Max: float64(20 + i*i%97)}
			put(&journal.Frame{Time: key.Time + int64(i)*5e6, Tick: uint64(i), Events: []journal.Event{event}, Timing: timing})
		}
	}
}

func testEvents(t *testing.T, p *page) {
	p.replay(hours(t))
	p.expect("#event-count", "3,600")
	p.expect("#older", "Show older: 3,400 more")

	var before, after float64
	p.await(`Boolean(row("event 3450."))`, "true")
	p.eval(`(row("event 3450.").scrollIntoView(), row("event 3450.").getBoundingClientRect().y)`, &before)
	p.clickEvent("event 3450.")
	p.expect("#counters", "tick 3,450")
	p.await(`row("event 3450.").className + row("event 3600.").className`, "currentevent HALTED cause later")
	if p.eval(`row("event 3450.").getBoundingClientRect().y`, &after); after != before {
		t.Errorf("the row has moved from %v to %v", before, after)
	}

	for _, left := range []string{"3,200", "3,000"} {
		p.eval(`$("#older").scrollIntoView()`, new(any))
		p.click("#older")
		p.expect("#older", left)
		p.await(`$("#events").children.length`, "400")
	}
	p.expect("#newer", "Show newer: 200 more")
	p.clickEvent("event 3001.")
	p.expect("#counters", "tick 3,001")

	p.click("#causes-only")
	p.expect("#event-count", "36")
	p.clickEvent("event 100.")
	p.expect("#counters", "tick 100")
	p.click("#causes-only")
	p.await(`row("event 100.")?.className`, "current")
}

// onStrip is a script for the point of the screen where the timeline has a time, plus some pixels.
func onStrip(milliseconds, pixels int) string {
	return fmt.Sprintf(`((r) => [Math.round(r.x + timeline.strip.xOf(%d)) + %d, r.y + 8])($("#timeline").getBoundingClientRect())`, milliseconds, pixels)
}

func testTimeline(t *testing.T, p *page) {
	const step = 5000 // milliseconds between two frames
	p.replay(hours(t))
	p.await(`timeline.history.parts.length > 2 && timeline.history.parts.every((part) => part.content)`, "true")
	p.shoot("hours")
	for i, pixels := range []int{-4, 0, 4} {
		tick := 1200 + 100*i
		p.clickAt(onStrip(tick*step, pixels))
		p.expect("#counters", fmt.Sprintf("tick 1,%d", tick-1000))
	}
	p.press(pageUp)
	p.expect("#counters", "tick 1,300")
	p.press(",")
	p.expect("#counters", "tick 1,299")

	// Zoomed in, two frames that shared a pixel are far apart.
	at := p.pointAt(onStrip(2000*step, 0))
	for range 3 {
		p.turnWheel(at, -400)
	}
	p.await(`timeline.strip.view.span < 500e3`, "true")
	p.clickAt(onStrip(2003*step, 3))
	p.expect("#counters", "tick 2,003")
	p.shoot("zoomed")
	p.drag(p.pointAt(onStrip(2003*step, 3)), p.pointAt(onStrip(2001*step, 3)), p.pointAt(onStrip(1998*step, 3)))
	p.expect("#counters", "tick 1,998")
	p.press("0")
	p.await(`timeline.strip.zoomed`, "false")
	p.click("#narrow")
	p.await(`timeline.strip.view.span`, "6000000")
	p.click("#timeline")
	p.press(home)
	p.await(`timeline.strip.view.from === 0 && timeline.place.at === 0`, "true")

	p.press("0")
	x, y := at[0], at[1]
	p.perform(stroke("touch", "thumb", point{x - 20, y}, point{x - 60, y}, point{x - 100, y}),
		stroke("touch", "finger", point{x + 20, y}, point{x + 60, y}, point{x + 100, y}))
	p.await(`timeline.strip.zoomed && timeline.place.at === 0`, "true")
}

// onScreen is a script that reports whether an element can be seen from top to bottom without scrolling.
func onScreen(element string) string {
	return `((e, r = e.getBoundingClientRect()) => [r.top + 2, r.bottom - 2].every((y) =>
		e.contains(document.elementFromPoint(r.x + r.width / 2, y))))(` + element + `)`
}

func testSmallScreens(t *testing.T, p *page) {
	p.serve(newPuppet(t, guardedGoal(t, 30)))
	p.click("#goals .head")
	p.expect("#node", "y -1")
	for _, screen := range []struct {
		name          string
		width, height int
	}{{"desktop", 1360, 800}, {"tablet", 768, 1024}, {"sideways", 844, 390}, {"phone", 375, 667}} {
		p.resize(screen.width, screen.height)
		p.await(`innerWidth`, fmt.Sprint(screen.width))
		for _, element := range []string{`$("#goals .head")`, `$("#node .pair:nth-child(3)")`, `$("#timeline")`, `$("#live")`, `$("#connection")`} {
			p.await(onScreen(element), "true")
		}
		p.await(`$("#timeline").clientWidth > 340 && $("#tree").clientHeight >= 90`, "true")
		p.await(`document.documentElement.scrollWidth <= innerWidth && document.documentElement.scrollHeight <= innerHeight`, "true")
		p.shoot(screen.name)
	}
	p.perform(stroke("touch", "finger", p.pointAt(centre(`$("[value=log]")`))))
	p.clickEvent("first")
	p.expect("#notice", "not live")
	p.await(onScreen(`$("#return")`), "true")
	p.shoot("phone-past")
}

func testTheme(t *testing.T, p *page) {
	url := listen(t, "0", newPuppet(t, guardedGoal(t, 1))).URL()
	p.open(url)
	for _, theme := range []string{"dark", "light"} {
		p.click("#theme")
		p.open(url)
		p.await(`document.documentElement.dataset.theme`, theme)
	}
}
