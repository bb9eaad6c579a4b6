package memexec

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest/observer"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// T is the part of testing.TB that a Rig uses. `btexec test` links this package, and so it does not
// import testing.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Failed() bool
	Cleanup(func())
	TempDir() string
}

// A Rig is the network of one test. If the test fails, its log is shown.
type Rig struct {
	*memnet.Network
	// Types is where the nodes that are made from now on find interfaces.
	Types *rosmsg.Registry
	// Dir is where Write puts files.
	Dir string
	// Logs is what has been written to Logger.
	Logs *observer.ObservedLogs
	// Logger is the log of each executor.
	Logger *zap.Logger

	t T
}

// NewRig returns a rig with a fast and faultless network, and a log of the given level.
func NewRig(t T, level zapcore.Level) *Rig {
	core, logs := observer.New(level)
	r := &Rig{Network: memnet.New(memnet.Options{}), Types: rosmsg.Default(), Dir: t.TempDir(), Logs: logs, Logger: zap.New(core), t: t}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the log:\n%s", r.LogText())
		}
	})
	return r
}

// Must returns v, or panics, which fails the test.
func Must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// Write makes a file in Dir, and returns its path.
func (r *Rig) Write(name, text string) string {
	path := filepath.Join(r.Dir, name)
	Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// AddNode joins the network with a bare node, in a process of its own. The log may be nil.
func (r *Rig) AddNode(name string, log *zap.Logger) *ros.Node {
	node, _, err := r.NewNode(ros.Options{Name: name, Types: r.Types, Log: log, Minimal: true})
	return Must(node, err)
}

// Launch starts an executor with the rig's types and log. Each of args is a parameter as
// name:=value, or else a ROS argument as it stands.
func (r *Rig) Launch(opts Options, args ...string) (*Executor, error) {
	line := []string{"--ros-args"}
	for _, arg := range args {
		if strings.Contains(arg, ":=") && !slices.Contains([]string{"-p", "-r", "--remap", "--log-level"}, line[len(line)-1]) {
			line = append(line, "-p")
		}
		line = append(line, arg)
	}
	var err error
	if opts.Args, _, err = ros.ParseArgs(line); err != nil {
		return nil, err
	}
	opts.Types, opts.Log = r.Types, r.Logger
	return Launch(r.Network, opts)
}

// Within runs the network until a condition holds, and fails the test if it does not in time.
func (r *Rig) Within(limit time.Duration, what string, holds func() bool) {
	r.t.Helper()
	if !r.RunUntil(limit, holds) {
		r.t.Fatalf("not within %s: %s", limit, what)
	}
}

// LogText returns the log's messages, one to a line.
func (r *Rig) LogText() string {
	var text strings.Builder
	for _, entry := range r.Logs.All() {
		text.WriteString(entry.Message + "\n")
	}
	return text.String()
}

// Count returns how many lines of the log contain a text.
func (r *Rig) Count(text string) int { return r.Logs.FilterMessageSnippet(text).Len() }

// Logged runs the network until the log matches a regular expression.
func (r *Rig) Logged(limit time.Duration, pattern string) {
	r.t.Helper()
	re, seen := regexp.MustCompile(pattern), -1
	r.Within(limit, "the log says "+pattern, func() bool {
		grown := r.Logs.Len() > seen
		seen = r.Logs.Len()
		return grown && re.MatchString(r.LogText())
	})
}
