// Package browser_test drives the monitor page in headless Chromium and Firefox, with the input events
// of a real keyboard, mouse and finger. A browser that is not installed is skipped.
//
//	go test ./test/browser -run /firefox/keyboard       runs one flow in one browser
//	go test ./test/browser -screenshots /tmp/shots      also saves what it sees
//	go test ./test/browser -run '^$' -bench .           measures how smooth a large tree is
package browser_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

func TestMain(m *testing.M) { wiretest.Main(m) }

// TestPage starts each browser once, and runs the flows in it one after the other.
func TestPage(t *testing.T) {
	for _, kind := range []struct {
		name  string
		start func(testing.TB) *browser
	}{{"chromium", startChromium}, {"firefox", startFirefox}} {
		t.Run(kind.name, func(t *testing.T) {
			b := kind.start(t)
			for _, flow := range []struct {
				name string
				run  func(*testing.T, *page)
			}{
				{"keyboard", testKeyboard},
				{"events", testEvents},
				{"timeline", testTimeline},
				{"screens", testSmallScreens},
				{"theme", testTheme},
				{"health", testHealth},
				{"link", testLink},
				{"viewers", testTooManyViewers},
				{"values", testValues},
				{"text", testNamesAndValuesStayText},
				{"large", testALargeTree},
				{"progress", testProgress},
				{"file", testATreeFile},
				{"mission", testReferenceMission},
				{"docking", testDockingMission},
				{"pause", testAPausedMission},
				{"data", testAMissionWithData},
			} {
				t.Run(flow.name, func(t *testing.T) { flow.run(t, b.newPage(t)) })
			}
		})
	}
}

type object = map[string]any

// A browser is a WebDriver BiDi session.
type browser struct {
	conn   *websocket.Conn
	tab    string
	lastID int
	errors []string // on the console, since they were last looked at
}

func findProgram(t testing.TB, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skip(name, "is not installed")
	}
	return path
}

// startProgram runs a browser or its driver in a home folder of its own.
func startProgram(t testing.TB, path string, args ...string) *wiretest.Process {
	folder, err := os.MkdirTemp("", "browser") // that of t.TempDir is too long for the sockets in it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return wiretest.New(t, ros.FastDDS).With("HOME="+folder, "TMPDIR="+folder).Start(t, path, args...)
}

func startChromium(t testing.TB) *browser {
	args := []string{
		"--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		// These spare the processes and the work of the browser's own interface.
		"--disable-extensions", "--disable-site-isolation-trials", "--disable-software-rasterizer",
		"--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess," +
			"WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	options := object{"binary": findProgram(t, "chromium"), "args": args}
	driver := startProgram(t, findProgram(t, "chromedriver"), "--port=0")
	port := driver.Expect(t, `successfully on port (\d+)`)[1]
	return connectBrowser(t, "ws://127.0.0.1:"+port, object{"goog:chromeOptions": options})
}

// firefoxSettings keep it from looking up any name, as it would for its updates and services.
// The second group spares the processes and the work that the page does not need.
const firefoxSettings = `user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);

user_pref("fission.autostart", false);
user_pref("dom.ipc.processCount", 1);
user_pref("dom.ipc.keepProcessesAlive.web", 1);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("browser.newtab.preload", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.sessionhistory.max_total_viewers", 0);
user_pref("places.history.enabled", false);
user_pref("ui.prefersReducedMotion", 1);
`

func startFirefox(t testing.TB) *browser {
	path, profile := findProgram(t, "firefox-esr"), t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o644); err != nil {
		t.Fatal(err)
	}
	firefox := startProgram(t, path, "--headless", "--no-remote", "--kiosk", "--profile", profile, "--remote-debugging-port", "0")
	return connectBrowser(t, firefox.Expect(t, `listening on (ws://\S+)`)[1], object{})
}

func connectBrowser(t testing.TB, url string, capabilities object) *browser {
	conn, _, err := websocket.Dial(t.Context(), url+"/session", nil) //nolint:bodyclose // the library closes it
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	b := &browser{conn: conn}
	b.call(t, "session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil)
	t.Cleanup(func() { b.call(t, "browser.close", object{}, nil) })
	b.call(t, "session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
	var created struct{ Context string }
	b.call(t, "browsingContext.create", object{"type": "tab"}, &created)
	b.tab = created.Context
	return b
}

// call sends a command, and decodes its result unless result is nil.
func (b *browser) call(t testing.TB, method string, params object, result any) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*wiretest.Patience)
	defer cancel()
	b.lastID++
	if err := wsjson.Write(ctx, b.conn, object{"id": b.lastID, "method": method, "params": params}); err != nil {
		t.Fatal(method, err)
	}
	for {
		var message struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
			Params         struct{ Level, Text string }
		}
		if err := wsjson.Read(ctx, b.conn, &message); err != nil {
			t.Fatal(method, err)
		}
		switch {
		case message.Params.Level == "error":
			b.errors = append(b.errors, message.Params.Text)
		case message.ID != b.lastID:
		case message.Error != "":
			t.Fatalf("%s: %s: %s", method, message.Error, message.Message)
		case result == nil:
			return
		default:
			if err := json.Unmarshal(message.Result, result); err != nil {
				t.Fatal(method, err)
			}
			return
		}
	}
}
