package cli_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/cli"
)

const viewedRecording = "../../internal/watch/recorder/testdata/version1.jsonl"

func TestViewInTheTerminal(t *testing.T) {
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"--causes " + viewedRecording, 0, `^(\S+ \S+  tick \d+ +.*IsBatteryAbove turned false.*\n){3}$`},
		{"--events " + viewedRecording, 0, "run 1 of pick_and_place started"},
		{"--causes ../../config/pick_and_place.xml", 2, "pick_and_place.xml:1: not a btexec recording"},
		{"--causes absent.jsonl", 2, "^absent.jsonl: no such file"},
		{"absent.xml", 2, "^absent.xml: no such file"},
		{"../../go.mod", 2, `go.mod:\d+: `},
		{"--listen nowhere " + viewedRecording, 2, "is not a PORT or HOST:PORT"},
	} {
		var out strings.Builder
		status := cli.App{}.Execute(t.Context(), strings.Fields("view "+c.args), &out, &out)
		if status != c.status || !regexp.MustCompile(c.says).MatchString(out.String()) {
			t.Errorf("%s: exit status %d and\n%s\nwant %d and %s", c.args, status, &out, c.status, c.says)
		}
	}
}

func TestViewServesUntilItIsEnded(t *testing.T) {
	for file, want := range map[string]string{
		viewedRecording:                    "cancel confirmed after",
		"../../config/docking_mission.xml": `"name":"KeepCharged"`,
	} {
		ctx, end := context.WithCancel(t.Context())
		out, writer := io.Pipe()
		status := make(chan int, 1)
		go func() { status <- cli.App{}.Execute(ctx, []string{"view", file}, writer, writer) }()
		line, _ := bufio.NewReader(out).ReadString('\n')
		response, err := http.Get(regexp.MustCompile(`http://127.0.0.1:\S+`).FindString(line) + "journal")
		if err != nil {
			t.Fatal(line, err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if end(); <-status != 0 || !strings.Contains(string(body), want) {
			t.Errorf("%s: want exit status 0 and %s in %.300s", file, want, body)
		}
	}
}
