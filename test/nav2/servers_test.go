//go:build nav2

package nav2_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	st "github.com/btexec/btexec/internal/testkit/servetest"
)

var goalsInARow = flag.Int("goals", 1000, "how many goals TestALoopOfGoals sends")

func TestALoopOfGoals(t *testing.T) {
	// Each status message lists every goal of the last 15 minutes, so a server slows down as it goes.
	// It is reset between the runs, which are all of one executor.
	perRun := min(250, *goalsInARow)
	eachStack(t, func(s *stack) {
		s.start("behavior_server")
		s.manage("behavior_server")
		executor := s.run(fmt.Sprintf(`<Repeat num_cycles="%d"><Wait wait_duration="0"/></Repeat>`, perRun), "-p", "autostart:=false")
		var pauses []time.Duration // between two goals of a run
		sent := 0
		for ; sent < *goalsInARow; sent += perRun {
			before := len(executor.Output())
			s.call("bt_executor/start", "std_srvs/Trigger", nil)
			s.awaitFor(5*time.Minute, "the run to end", func() bool {
				time.Sleep(50 * time.Millisecond)
				return strings.Contains(executor.Output()[before:], " ended in ")
			})
			log := executor.Output()[before:]
			if !strings.Contains(log, " ended in SUCCESS") {
				s.Fatalf("a run failed after %d goals and more", sent)
			}
			pauses = append(pauses, gapsBetweenSuccesses(log)...)
			s.order(reset)
			s.order(startUp)
		}
		slices.Sort(pauses)
		s.Logf("%d goals in all, of which %d were replaced; from one success to the next: median %v, 99.9%% %v, longest %v",
			sent, strings.Count(executor.Output(), "shows no sign of running"), pauses[len(pauses)/2], pauses[len(pauses)*999/1000], pauses[len(pauses)-1])
	})
}

var successLine = regexp.MustCompile(`\[(\d+\.\d+)\].* the goal succeeded`)

func gapsBetweenSuccesses(log string) (gaps []time.Duration) {
	var last time.Duration
	for _, match := range successLine.FindAllStringSubmatch(log, -1) {
		stamp := st.Must(time.ParseDuration(match[1] + "s"))
		if last != 0 {
			gaps = append(gaps, (stamp - last).Round(time.Millisecond))
		}
		last = stamp
	}
	return gaps
}

// The commands of nav2_msgs/srv/ManageLifecycleNodes.
const startUp, reset = 0, 3

func (s *stack) order(command uint8) {
	s.Helper()
	response := s.call("lifecycle_manager/manage_nodes", "nav2_msgs/ManageLifecycleNodes", struct{ Command uint8 }{command})
	if response.Get("success").Int() == 0 {
		s.Fatalf("the lifecycle manager failed at command %d", command)
	}
}

func (s *stack) transition(node string, labels ...string) {
	for _, label := range labels {
		var request struct{ Transition struct{ Label string } }
		request.Transition.Label = label
		s.call(node+"/change_state", "lifecycle_msgs/ChangeState", request)
	}
}

func TestAMissionWaitsUntilItsServerIsActive(t *testing.T) {
	eachStack(t, func(s *stack) {
		executor := s.run(`<Wait wait_duration="0.2"/>`, "-p", "on_finish:=exit")
		s.start("behavior_server")
		s.transition("behavior_server", "configure")
		executor.Expect(s, "/behavior_server, which serves /wait, is inactive")
		s.transition("behavior_server", "activate")
		if status := executor.Wait(s); status != 0 {
			s.Errorf("the exit status is %d", status)
		}
	})
}
