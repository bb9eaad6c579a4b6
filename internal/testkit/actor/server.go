package actor

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

// The action that a server offers unless told otherwise.
const (
	Action     = "navigate_to_pose"
	ActionType = "nav2_msgs/action/NavigateToPose"
)

// ServerRole runs each goal until it is cancelled. It prints "ready", and then for each goal
//
//	start ID TIME            on accepting it
//	cancel ID TIME           on its first cancel request; "early" if it was not yet accepted
//	end ID TIME STATUS       on ending it
//
// where TIME is Now in nanoseconds. Its commands are "abort" and "run", which say what becomes of
// later goals; "succeed", which ends the live ones; and "ignore" and "obey", which say what the live
// ones do about cancels.
var ServerRole = NodeRole("server", func(node *ros.Node) (func(string), error) {
	action := flag.String("action", Action, "the action's name")
	stopAfter := flag.Duration("stop-after", 0, "how long a goal takes to stop")
	jitter := flag.Duration("jitter", 0, "delay half of all steps at random, by up to this")
	abort := flag.Bool("abort", false, "abort each goal at once")
	flag.Parse()
	delay := func() time.Duration { return time.Duration(rand.IntN(2)) * Spread(*jitter) }
	var server *rostest.Server
	server, err := rostest.NewServer(node, *action, ActionType, rostest.Options{
		KeepResults: 250 * time.Millisecond,
		Plan: func(*rostest.Goal) rostest.Plan {
			server.Prune()
			if *abort {
				return rostest.Plan{Outcome: ros.GoalAborted}
			}
			return rostest.Plan{DecideAfter: delay(), ReplyAfter: delay(), CancelAfter: delay(), StopAfter: *stopAfter + delay()}
		},
		Changed: reporter(),
	})
	fmt.Println("ready")
	return func(command string) {
		switch command {
		case "abort", "run":
			*abort = command == "abort"
		case "ignore", "obey":
			for _, g := range server.Live() {
				g.Plan.Cancel = map[string]rostest.CancelMode{"ignore": rostest.CancelIgnore, "obey": rostest.CancelAccept}[command]
			}
		case "succeed":
			for _, g := range server.Live() {
				g.End(ros.GoalSucceeded, nil)
			}
		}
		fmt.Println("done", command)
	}, err
})

func reporter() func(*rostest.Goal) {
	type told struct{ start, cancel bool }
	goals := map[ros.GoalID]told{}
	return func(g *rostest.Goal) {
		now, was := int64(Now()), goals[g.ID]
		is := told{start: g.Accepted != ros.Never, cancel: g.Cancels > 0}
		goals[g.ID] = is
		switch {
		case !g.Live():
			delete(goals, g.ID)
			fmt.Printf("end %x %d %s\n", g.ID[:], now, g.Status())
		case is.start && !was.start:
			fmt.Printf("start %x %d\n", g.ID[:], now)
		case is.cancel && !was.cancel && is.start:
			fmt.Printf("cancel %x %d\n", g.ID[:], now)
		case is.cancel && !was.cancel:
			fmt.Printf("early %x %d\n", g.ID[:], now)
		}
	}
}

// Spread is a random time up to longest, as likely in each of the three decades below it.
func Spread(longest time.Duration) time.Duration {
	return time.Duration(float64(longest) * math.Pow(1000, -rand.Float64()))
}

// A Server is a process that reports goals as ServerRole does; it may leave out all after the ID.
type Server struct {
	*wiretest.Process

	// Ledger is as of the last Update.
	Ledger
	read int
}

// A Ledger sums up what a Server has printed.
type Ledger struct {
	Started  int      // goals accepted
	Early    int      // cancelled before they were accepted
	Overlaps int      // accepted while another was live
	Live     []string // accepted and not ended
}

// StartServer starts ServerRole and waits until it is ready.
func StartServer(t testing.TB, net *wiretest.Net, flags ...string) *Server {
	t.Helper()
	s := &Server{Process: net.StartRole(t, ServerRole, flags...)}
	s.Expect(t, "ready")
	return s
}

// StartServerCommand starts a server that is a shell command, or with "" ServerRole and its flags.
func StartServerCommand(t testing.TB, net *wiretest.Net, command string, flags ...string) *Server {
	t.Helper()
	if command == "" {
		return StartServer(t, net, flags...)
	}
	s := &Server{Process: net.Start(t, "sh", "-c", command)}
	s.Expect(t, "ready")
	return s
}

// Tell gives the server a command and waits until it is carried out.
func (s *Server) Tell(t testing.TB, command string) {
	t.Helper()
	done := func() int { return strings.Count(s.Output(), "done "+command) }
	before := done()
	s.Type(t, command)
	wiretest.Eventually(t, "the server to "+command, func() bool { return done() > before })
}

// A Report is a line about a goal.
type Report struct {
	ID     string
	At     time.Duration
	Status string
}

// Await returns the next report that begins with prefix, such as "start" or "end "+id.
func (s *Server) Await(t testing.TB, prefix string) Report {
	t.Helper()
	fields := strings.Fields(s.Expect(t, `(?m)^`+prefix+` .*\n`)[0])
	at, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	return Report{ID: fields[1], At: time.Duration(at), Status: strings.Join(fields[3:], "")}
}

// Update brings the Ledger up to date, and returns it.
func (s *Server) Update() Ledger {
	text := s.Output()[s.read:]
	text = text[:strings.LastIndexByte(text, '\n')+1]
	s.read += len(text)
	for line := range strings.Lines(text) {
		switch fields := append(strings.Fields(line), "", ""); fields[0] {
		case "start":
			s.Started++
			s.Overlaps += min(len(s.Live), 1)
			s.Live = append(s.Live, fields[1])
		case "early":
			s.Early++
		case "end":
			s.Live = slices.DeleteFunc(s.Live, func(id string) bool { return id == fields[1] })
		}
	}
	return s.Ledger
}
