package browser_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/monitor"
	"github.com/btexec/btexec/internal/watch/recorder"
	"github.com/btexec/btexec/internal/watch/replay"
)

const aisles = 10 // which makes 2,024 nodes

// cardCentre is a script for the place on the screen of a node's card.
func cardCentre(id int) string {
	return fmt.Sprintf(`((card, { x, y, scale }, r) => [r.x + x + (card.x + card.width / 2) * scale, r.y + y + (card.y + 20) * scale])
		(view.layout.byId.get(%d), view.camera, $("#tree").getBoundingClientRect())`, id)
}

func testALargeTree(t *testing.T, p *page) {
	rig := journaltest.New(t, journaltest.Warehouse(aisles), 1)
	picked := map[int]string{}
	p.replay(func(put func(*journal.Frame)) {
		put(rig.Key())
		for tick := 1; tick <= 1000; tick++ {
			put(rig.Tick())
			picked[tick] = "picked " + rig.Tree.Blackboard().Get("picked").String() + " "
		}
	})
	p.expect("#counters", "2,024 nodes · tick 1,000")
	p.await(`view.layout.cards.length < 100`, "true")
	p.shoot("large")

	for _, tick := range []int{900, 100, 550} {
		p.clickAt(onStrip(tick*20+10, 0))
		// A tick is narrower than a pixel here, so the click may land on the one beside it.
		const shownTick = `Number($("#counters").innerText.match(/tick ([\d,]+)/)?.[1].replace(",", ""))`
		p.await(fmt.Sprintf("Math.abs(%s - %d) <= 1", shownTick, tick), "true")
		var shown int
		p.eval(shownTick, &shown)
		p.expect("#blackboard", picked[shown])
	}

	p.press("/shelf=j20")
	p.expect("#matches", "1 of 1")
	p.expect("#node", "Pick not ticked")
	const lastPick = 2014
	p.await(fmt.Sprintf(`view.layout.byId.has(%d)`, lastPick+1), "false")
	p.press(escape + enter)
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
	p.drag(point{700, 400}, point{700, 350}, point{700, 300})
	p.eval(`[view.camera.y, view.camera.scale]`, &after)
	if math.Round(before[0]-after[0]) != 100 {
		t.Errorf("dragging 100 pixels moved the tree from %v to %v", before, after)
	}
	p.click("#zoom-out")
	p.await(fmt.Sprint(`view.camera.scale < `, after[1]), "true")
	overview := p.pointAt(centre(`$("#overview")`))
	p.drag(point{overview[0], overview[1] + 20})
	p.expect("#node", "in subtree")
}

// A recording shows its start while it is being read, and then its end, or why there is none.
func testProgress(t *testing.T, p *page) {
	rest := make(chan struct{})
	defer close(rest)
	read := 0.0
	recording := recordingOf(t, replay.Input{Progress: func() float64 { return read }, Read: func(visit recorder.Visitor) error {
		hours(t)(func(f *journal.Frame) {
			if read = 0.42; f.Tick == 2000 {
				<-rest
			}
			_ = visit(f, nil) // it fails only once the test has ended
		})
		return errors.New("r:9: the line is too long")
	}})
	server := listen(t, "0", monitor.Recorded(recording))
	p.open(server.URL())
	p.expect("#notice", "Reading the recording: 42%")
	p.expect("#goals", "Drive")
	p.shoot("progress")
	rest <- struct{}{}
	p.expect("#counters", "tick 3,600")
	p.await(`Boolean(row("event 3600."))`, "true")
	p.expect("#notice", "the rest cannot be read r:9: the line is too long")

	_ = server.Close()
	p.click("#causes-only")
	p.expect("#connection", "disconnected")
}

// BenchmarkLargeTree shows a live tree with every node expanded, and moves something on every screen refresh.
func BenchmarkLargeTree(b *testing.B) {
	chromium := startChromium(b)
	for _, c := range []struct{ name, start, move string }{
		{"pan", ``, `view.camera.y += 40 * Math.sin(i / 20); view.follow(false)`},
		{"zoom", `view.fit()`, `view.zoom(i % 120 < 60 ? 1.08 : 1 / 1.08)`},
		{"scrub", ``, `timeline.goTo({ at: Math.random() * timeline.history.to })`},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := chromium.newPage(b)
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
	type metric struct {
		Name  string
		Value float64
	}
	var devTools struct{ Session string }
	var reply struct{ Result struct{ Metrics []metric } }
	send := func(method string, params object) {
		p.browser.call(p.t, "goog:cdp.sendCommand", object{"session": devTools.Session, "method": method, "params": params}, &reply)
	}
	p.call("goog:cdp.getSession", object{}, &devTools)
	send("Performance.enable", object{})
	send("Performance.getMetrics", object{})
	metrics := reply.Result.Metrics
	return metrics[slices.IndexFunc(metrics, func(m metric) bool { return m.Name == "ThreadTime" })].Value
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
