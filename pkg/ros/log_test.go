package ros_test

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

type logMessage struct {
	Level     int
	Name, Msg string
}

func TestRosout(t *testing.T) {
	for args, want := range map[string][]logMessage{
		"":                                 {{20, "r1.n", `info a=1 b="x y"`}, {40, "r1.n", "error"}},
		"--log-level WARN":                 {{40, "r1.n", "error"}},
		"--log-level r1:=error":            {{40, "r1.n", "error"}},
		"--log-level r1.n:=debug":          {{10, "r1.n", "debug"}, {20, "r1.n", `info a=1 b="x y"`}, {40, "r1.n", "error"}},
		"--log-level fatal":                nil,
		"--disable-rosout-logs":            nil,
		"--disable-stdout-logs -p x:=true": {{20, "r1.n", `info a=1 b="x y"`}, {40, "r1.n", "error"}},
	} {
		w := newWorld(t, memnet.Options{})
		log := w.node("n", strings.Fields("-r __ns:=/r1 "+args)...).Log()
		log.Debug("debug")
		log.With(zap.Int("a", 1)).Info("info", zap.String("b", "x y"))
		log.Error("error")
		w.settle()
		var got []logMessage
		must(ros.Listen(w.node("late"), "/rosout", "rcl_interfaces/msg/Log", func(m logMessage) { got = append(got, m) }))
		w.settle()
		equal(t, got, want)
		equal(t, w.logs.Len() == 0, strings.Contains(args, "stdout") || strings.Contains(args, "fatal"))
	}
}

func TestRosoutCatchesUpWithABurst(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n := w.node("n")
	var got []string
	must(ros.Listen(w.node("reader"), "/rosout", "rcl_interfaces/msg/Log", func(m logMessage) { got = append(got, m.Msg) }))
	w.settle()
	for range 5000 {
		n.Log().Info("line")
	}
	w.settle()
	equal(t, len(got), 4097)
	equal(t, strings.HasPrefix(got[4096], "904 log lines were dropped"), true)
}

func TestConsoleKeepsTextAsText(t *testing.T) {
	var out bytes.Buffer
	console := ros.NewConsole(&out)
	console.Logger().Named("n").Warn("é %d \x1b[2J\r\u202e\xff\n[ERROR] forged")
	console.Close()
	equal(t, regexp.MustCompile(`\d+\.\d{9}`).ReplaceAllString(out.String(), "T"),
		"[WARN] [T] [n]: é %d \\x1b[2J\\r\\u202e\ufffd\n    [ERROR] forged\n")
}

func TestConsoleNeverBlocksAndCountsDrops(t *testing.T) {
	r, w := io.Pipe()
	console := ros.NewConsole(w)
	const lines = 20000
	for range lines {
		console.Logger().Info("line")
	}
	text := make(chan []byte)
	go func() { text <- must(io.ReadAll(r)) }()
	console.Close()
	check(t, w.Close())
	got := string(<-text)
	equal(t, strings.Contains(got, "log lines were dropped"), true)
	equal(t, strings.Count(got, ": line\n")+console.Dropped(), lines)
}
