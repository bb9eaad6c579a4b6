package browser_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/wiretest"
)

var screenshots = flag.String("screenshots", "", "save screenshots in this `folder`")

// WebDriver's codes for keys that are not characters.
const (
	backspace = "\ue003"
	tab       = "\ue004"
	enter     = "\ue006"
	escape    = "\ue00c"
	pageUp    = "\ue00e"
	home      = "\ue011"
	arrowUp   = "\ue013"
	arrowDown = "\ue015"
)

// A page is a browser tab. An error on its console fails the test.
type page struct {
	t       testing.TB
	browser *browser
	context string
}

// newPage gives a test the browser's one tab, and empties it afterwards. A new tab would start a
// new process, which costs more than most flows. Each flow's server has an origin of its own.
func (b *browser) newPage(t testing.TB) *page {
	p := &page{t, b, b.tab}
	t.Cleanup(func() {
		p.call("input.releaseActions", object{}, nil)
		p.visit("about:blank")
		for _, text := range b.errors {
			t.Error("console:", text)
		}
		b.errors = nil
	})
	p.resize(1360, 800)
	return p
}

func (p *page) call(method string, params object, result any) {
	p.t.Helper()
	params["context"] = p.context
	p.browser.call(p.t, method, params, result)
}

func (p *page) resize(width, height int) {
	p.t.Helper()
	p.call("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}}, nil)
}

func (p *page) visit(url string) {
	p.t.Helper()
	p.call("browsingContext.navigate", object{"url": url, "wait": "complete"}, nil)
}

// open visits a page, and waits for its tree.
func (p *page) open(url string) {
	p.t.Helper()
	p.visit(url)
	p.await(`$("#counters").textContent`, "nodes")
}

// eval runs an expression once the page has drawn. It may use view, timeline, await, $, and row,
// which finds the event that has some text.
func (p *page) eval(expression string, result any) {
	p.t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	p.browser.call(p.t, "script.evaluate", object{"target": object{"context": p.context}, "awaitPromise": true, "expression": `(async () => {
		const { view, timeline } = await import(new URL("main.js", location));
		const $ = (selector) => document.querySelector(selector);
		const row = (text) => [...$("#events").children].find((event) => event.textContent.includes(text));
		await new Promise(requestAnimationFrame);
		return JSON.stringify((` + expression + `) ?? null);
	})()`}, &reply)
	if err := json.Unmarshal([]byte(reply.Result.Value), result); err != nil {
		p.t.Fatalf("%s: %v %s", expression, err, reply.ExceptionDetails.Text)
	}
}

// await waits until an expression's value, as text, has want in it.
func (p *page) await(expression, want string) {
	p.t.Helper()
	for deadline := time.Now().Add(wiretest.Patience); ; time.Sleep(50 * time.Millisecond) {
		var got string
		if p.eval("String("+expression+")", &got); strings.Contains(got, want) {
			return
		}
		if time.Now().After(deadline) || len(p.browser.errors) > 0 {
			p.t.Fatalf("%s is %.2000q, want %q in it", expression, got, want)
		}
	}
}

// expect waits until an element shows some text.
func (p *page) expect(selector, want string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`$(%q).checkVisibility() ? $(%[1]q).innerText.replace(/\s+/g, " ") : "(hidden)"`, selector), want)
}

// perform sends the actions of one input device, or of several at once.
func (p *page) perform(devices ...object) {
	p.t.Helper()
	p.call("input.performActions", object{"actions": devices}, nil)
}

// press presses and lets go of each key in turn.
func (p *page) press(keys string) {
	p.t.Helper()
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	p.perform(object{"type": "key", "id": "keyboard", "actions": actions})
}

type point [2]float64

// centre is a script for the middle of the element that a script gives.
func centre(element string) string {
	return `((r) => [r.x + r.width / 2, r.y + r.height / 2])(` + element + `.getBoundingClientRect())`
}

func (p *page) pointAt(script string) (at point) {
	p.t.Helper()
	p.eval(script, &at)
	return at
}

// stroke returns the actions of a mouse or a finger that goes down at the first point and up at the last.
func stroke(pointer, id string, path ...point) object {
	var actions []object
	for i, at := range path {
		actions = append(actions, object{"type": "pointerMove", "x": int(at[0]), "y": int(at[1])})
		if i == 0 {
			actions = append(actions, object{"type": "pointerDown", "button": 0})
		}
	}
	actions = append(actions, object{"type": "pointerUp", "button": 0})
	return object{"type": "pointer", "id": id, "parameters": object{"pointerType": pointer}, "actions": actions}
}

func (p *page) drag(path ...point) {
	p.t.Helper()
	p.perform(stroke("mouse", "mouse", path...))
}

// clickAt clicks at the point that a script gives.
func (p *page) clickAt(script string) {
	p.t.Helper()
	p.drag(p.pointAt(script))
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.clickAt(centre(fmt.Sprintf("$(%q)", selector)))
}

// clickEvent scrolls to the newest event that has some text, and clicks it.
func (p *page) clickEvent(text string) {
	p.t.Helper()
	row := fmt.Sprintf("row(%q)", text)
	p.await("Boolean("+row+")", "true")
	p.eval(row+`.scrollIntoView({ block: "nearest" })`, new(any))
	p.clickAt(centre(row))
}

func (p *page) turnWheel(at point, distance int) {
	p.t.Helper()
	scroll := object{"type": "scroll", "x": int(at[0]), "y": int(at[1]), "deltaX": 0, "deltaY": distance}
	p.perform(object{"type": "wheel", "id": "wheel", "actions": []object{scroll}})
}

// shoot saves the page in light and in dark, if screenshots are wanted.
func (p *page) shoot(name string) {
	p.t.Helper()
	if *screenshots == "" {
		return
	}
	for range 2 {
		var theme string
		var picture struct{ Data []byte }
		p.eval(`document.documentElement.dataset.theme`, &theme)
		p.call("browsingContext.captureScreenshot", object{}, &picture)
		file := fmt.Sprintf("%s-%s-%s.png", strings.Split(p.t.Name(), "/")[1], name, theme)
		if err := os.WriteFile(filepath.Join(*screenshots, file), picture.Data, 0o644); err != nil {
			p.t.Fatal(err)
		}
		p.eval(`$("#theme").click()`, new(any))
	}
}
