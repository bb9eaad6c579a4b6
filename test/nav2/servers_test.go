//go:build nav2

package nav2_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"
)

var goalsInARow = flag.Int("goals", 2000, "how many goals TestALoopOfGoals sends")

func TestALoopOfGoals(t *testing.T) {
	// Each status message lists every goal of the last 15 minutes, so a server slows down as it goes.
	const perServer = 1000
	eachStack(t, func(s *stack) {
		s.start("behavior_server")
		s.manage("behavior_server")
		replaced := 0
		for sent := 0; sent < *goalsInARow; sent += perServer {
			count := min(perServer, *goalsInARow-sent)
			executor := s.run(fmt.Sprintf(`<Repeat num_cycles="%d"><Wait wait_duration="0"/></Repeat>`, count), "-p", "on_finish:=exit")
			s.awaitFor(5*time.Minute, "the loop to end", executor.Exited)
			if status := executor.Wait(s); status != 0 {
				s.Fatalf("the exit status is %d after %d goals and more", status, sent)
			}
			replaced += strings.Count(executor.Output(), "shows no sign of running")
			s.order(reset)
			s.order(startUp)
		}
		s.Logf("%d goals in all, of which %d were parked and replaced", *goalsInARow, replaced)
	})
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
