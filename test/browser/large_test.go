package browser_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/monitor"
	"github.com/btexec/btexec/pkg/script"
)

const aisles = 10 // which makes 2,024 nodes

// cardCentre is a script for the place on the screen of a node's card.
func cardCentre(id int) string {
	return fmt.Sprintf(`((card, { x, y, scale }, r) => [r.x + x + (card.x + card.width / 2) * scale, r.y + y + (card.y + 20) * scale])
		(view.layout.byId.get(%d), view.camera, $("#tree").getBoundingClientRect())`, id)
}

func TestALargeRecording(t *testing.T) {
	p := newPage(t)
	rig := journaltest.New(t, journaltest.Warehouse(aisles), 1)
	lines := rig.Key().AppendLine(nil)
	picked := map[int]string{}
	for tick := 1; tick <= 1000; tick++ {
		lines = rig.Tick().AppendLine(lines)
		picked[tick] = "picked " + rig.Tree.Blackboard().Get("picked").String() + " "
	}
	p.serve(monitor.Recorded(lines))
	p.expect("#counters", "2,024 nodes · tick 1,000")
	p.await(`view.layout.cards.length < 100`, "true")
	p.shoot("large")

	for _, tick := range []int{900, 100, 550} {
		p.eval(fmt.Sprintf(`Object.assign($("#scrub"), { value: %d }).dispatchEvent(new Event("input"))`, tick*20), new(any))
		p.expect("#counters", fmt.Sprint("tick ", tick))
		p.expect("#blackboard", picked[tick])
	}

	p.do(chromedp.SendKeys(chromedp.CSS("#search"), "shelf=J20"))
	p.expect("#matches", "1 of 1")
	p.expect("#node", "Pick not ticked")
	const lastPick = 2014
	p.await(fmt.Sprintf(`view.layout.byId.has(%d)`, lastPick+1), "false")
	var at [2]float64
	p.eval(cardCentre(lastPick), &at)
	p.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	p.await(fmt.Sprintf(`view.layout.byId.has(%d)`, lastPick+1), "true")

	p.click("#expand")
	p.await(`view.layout.cards.length`, "2024")
	for range 2 {
		p.await(`view.layout.cards.some((a) => view.layout.cards.some((b) =>
			a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + 46 && b.y < a.y + 46))`, "false")
		p.click("#turn")
	}
	p.click("#follow")
	p.shoot("expanded")

	var before, after [2]float64
	p.eval(`[view.camera.y, view.camera.scale]`, &before)
	p.do(chromedp.DragAndDropXY(700, 400, 700, 300))
	p.eval(`[view.camera.y, view.camera.scale]`, &after)
	if math.Round(before[0]-after[0]) != 100 {
		t.Errorf("dragging 100 pixels moved the tree from %v to %v", before, after)
	}
	p.click("#zoom-out")
	p.await(fmt.Sprint(`view.camera.scale < `, after[1]), "true")
	p.click("#overview")
	p.expect("#node", "in subtree")
}

func TestNamesAndValuesStayText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><b>bold</b>`
	p := newPage(t)
	escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(markup)
	rig := journaltest.New(t, `<Busy name="`+escaped+`" port="`+escaped+`"/>`, 1)
	rig.Tree.Blackboard().Set(markup, script.String(markup))
	rig.Tree.Blackboard().Set("nanoseconds", script.Int(1798872406902535123))
	key := rig.Key()
	key.Dropped, key.Run = 7, journal.Run{State: markup, Result: markup, Cause: markup}
	key.Events = []journal.Event{{Text: markup, Status: markup, Cause: true}}
	key.Goals = []journal.Goal{{Server: markup, State: markup, Feedback: journal.Value{Live: script.String(markup)}}}
	key.Conditions = []journal.Reading{{Topic: markup, Answer: "constructor", Reason: markup}}
	p.serve(monitor.Recorded(key.AppendLine(nil)))
	p.clickAt(cardCentre(0))
	for _, panel := range []string{"#state", "#cause", "#events", "#node", "#goals", "#conditions", "#blackboard"} {
		p.expect(panel, markup)
	}
	p.await(`document.querySelectorAll("b, img").length`, "1") // the logo
	p.expect("#blackboard", "1798872406902535123")
	p.expect("#drops", "7 frames dropped")
}

// BenchmarkLargeTree shows a live tree with every node expanded, and moves something on every screen refresh.
func BenchmarkLargeTree(b *testing.B) {
	for _, c := range []struct{ name, start, move string }{
		{"pan", ``, `view.camera.y += 40 * Math.sin(i / 20); view.follow(false)`},
		{"zoom", `view.fit()`, `view.zoom(i % 120 < 60 ? 1.08 : 1 / 1.08)`},
		{"scrub", ``, `Object.assign($("#scrub"), { value: Math.random() * $("#scrub").max }).dispatchEvent(new Event("input"))`},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := newPage(b)
			p.serve(runLive(b))
			p.click("#expand")
			p.eval(`(() => {`+c.start+`})()`, new(any))
			var gaps []float64
			busy := p.busySeconds()
			for b.Loop() {
				var more []float64
				p.eval(`await (async () => {
					const gaps = [];
					for (let i = 0, last = performance.now(); i < 240; i++) {
						`+c.move+`;
						await new Promise(requestAnimationFrame);
						gaps.push(-last + (last = performance.now()));
					}
					return gaps;
				})()`, &more)
				gaps = append(gaps, more...)
			}
			b.ReportMetric(1e3*(p.busySeconds()-busy)/float64(len(gaps)), "cpu-ms/frame")
			slices.Sort(gaps)
			b.ReportMetric(float64(len(gaps))/b.Elapsed().Seconds(), "frames/s")
			b.ReportMetric(gaps[len(gaps)*99/100], "p99-ms/frame")
		})
	}
}

// busySeconds returns the processor time of the page's main thread, which draws the canvas too when there is no GPU.
func (p *page) busySeconds() float64 {
	_, _ = chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}) // refused if it is on
	result, err := chromedp.Call(p.ctx, performance.GetMetrics, cdp.Empty{})
	if err != nil {
		p.t.Fatal(err)
	}
	return result.Metrics[slices.IndexFunc(result.Metrics, func(m *performance.Metric) bool { return m.Name == "ThreadTime" })].Value
}

// runLive ticks the large tree at 50 Hz, after a minute's worth of ticks.
func runLive(b *testing.B) monitor.Source {
	rig := journaltest.New(b, journaltest.Warehouse(aisles), 1)
	j := journal.Start(journal.Options{History: monitor.History})
	j.Put(rig.Key())
	for range 3000 {
		j.Put(rig.Tick())
	}
	var ticking sync.WaitGroup
	ctx := b.Context()
	ticking.Go(func() {
		defer j.Close()
		for ticker := time.NewTicker(journaltest.Period); ctx.Err() == nil; <-ticker.C {
			j.Put(rig.Tick())
		}
	})
	b.Cleanup(ticking.Wait)
	return &monitor.Live{Journal: j}
}
