// Package browser_test drives the monitor page in headless Chromium. The tests are skipped without one.
//
//	go test ./test/browser -screenshots /tmp/shots     also saves what it sees
//	go test ./test/browser -run '^$' -bench .          measures how smooth a large tree is
package browser_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/internal/watch/monitor"
)

var screenshots = flag.String("screenshots", "", "save screenshots in this `folder`")

func TestMain(m *testing.M) { wiretest.Main(m) }

// A page is a browser tab. An error on its console, such as a blocked outside request, fails the test.
type page struct {
	t   testing.TB
	ctx context.Context
}

func newPage(t testing.TB) *page {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(wiretest.Patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	p, messages, done := &page{t, ctx}, chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err == nil && !strings.Contains(message.Text, "net::ERR_") { // the latter is a server that has ended
				t.Errorf("console: %s %v", message.Text, message.Stack)
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		stop()
		<-done
	})
	p.do(chromedp.EmulateViewport(1360, 800))
	return p
}

func (p *page) open(url string) {
	p.t.Helper()
	p.do(chromedp.Navigate(url))
	p.expect("#counters", "nodes")
}

func (p *page) serve(source monitor.Source) {
	p.t.Helper()
	server, err := monitor.Listen("0", source)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = server.Close() })
	p.open(server.URL())
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.clickAt(fmt.Sprintf(`(r => [r.x + r.width / 2, r.y + r.height / 2])($(%q).getBoundingClientRect())`, selector))
}

// clickAt clicks at the point that a script gives.
func (p *page) clickAt(script string) {
	p.t.Helper()
	var at [2]float64
	p.eval(script, &at)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// eval runs an expression once the page has drawn. It may use view, timeline, $ and await.
func (p *page) eval(expression string, result any) {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]byte](`(async () => {
		const { view, timeline } = await import("./main.js");
		const $ = (selector) => document.querySelector(selector);
		await new Promise(requestAnimationFrame);
		return (`+expression+`) ?? null;
	})()`, chromedp.EvalAwaitPromise))
	if err == nil {
		err = json.Unmarshal(text, result)
	}
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
}

// await waits until an expression's value, as text, has want in it.
func (p *page) await(expression, want string) {
	p.t.Helper()
	for deadline := time.Now().Add(wiretest.Patience); ; time.Sleep(20 * time.Millisecond) {
		var got string
		if p.eval("String("+expression+")", &got); strings.Contains(got, want) {
			return
		}
		if time.Now().After(deadline) || p.t.Failed() {
			p.t.Fatalf("%s is %q, want %q in it", expression, got, want)
		}
	}
}

// expect waits until an element shows some text.
func (p *page) expect(selector, want string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`$(%q).checkVisibility() ? $(%[1]q).innerText.replace(/\s+/g, " ") : "(hidden)"`, selector), want)
}

// shoot saves the page in light and in dark, if screenshots are wanted.
func (p *page) shoot(name string) {
	p.t.Helper()
	if *screenshots == "" {
		return
	}
	for range 2 {
		var theme string
		p.eval(`document.documentElement.dataset.theme`, &theme)
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		if err == nil {
			err = os.WriteFile(filepath.Join(*screenshots, name+"-"+theme+".png"), picture, 0o644)
		}
		if err != nil {
			p.t.Fatal(err)
		}
		p.eval(`$("#theme").click()`, new(any))
	}
}
