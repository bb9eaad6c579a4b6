package executor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

func TestAKilledServerFailsItsLeafInTimeAndTheFallbackRuns(t *testing.T) {
	for after := time.Duration(0); after < 800*ms; after += 70 * ms {
		r := newRig(t)
		r.run(`<Fallback><Drive failure_reason="{why}"/><Dock/></Fallback>`)
		r.goal(r.drive, 1, second)
		r.RunFor(after)
		r.drive.process.Crash()
		r.goal(r.dock, 1, 3*second)
		r.contains(r.entry("why").Text(), "/drive")
	}
}

func TestADeadServersGoalIsNamedOnlyWhileDDSStillListsTheServer(t *testing.T) {
	r := newRig(t)
	r.run(`<Drive/>`)
	r.goal(r.drive, 1, second)
	r.drive.process.Crash()
	r.RunFor(5 * second)
	r.contains(r.trigger("stop"), "its server is gone or has stopped answering")
	r.RunFor(20 * second)
	r.do("stop")
}

func TestAServerWhoseProcessPublishesIsNotProbedButItsDeathIsNoticed(t *testing.T) {
	r := newRig(t)
	robot := r.node("robot")
	ok(0, r.drive.process.Close())
	r.drive = &server{ok(rostest.NewServer(robot, "drive", fibonacci, rostest.Options{})), robot.Transport().(*memnet.Participant)}
	button := ok(robot.Advertise("stop", "std_msgs/msg/Bool", latched))
	robot.Every(50*ms, func() { publish(button, false) })
	r.run(`<Sequence><Safe/><Fallback><Drive/><Dock/></Fallback></Sequence>`)
	r.goal(r.drive, 1, 2*second)
	r.RunFor(second)
	probes := 0
	r.Tap = func(s memnet.Sample) {
		if strings.HasSuffix(s.Topic, "cancel_goalRequest") {
			probes++
		}
	}
	r.RunFor(10 * second)
	r.check(probes == 0, "%d probes were sent", probes)
	r.drive.process.Crash()
	r.goal(r.dock, 1, 3*second)
}

func TestAHealthyGoalRunsForHours(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 5 * time.Hour}
	r.run(`<Drive/>`, "tick_rate:=0.1", "server_timeout:=10")
	g := r.goal(r.drive, 1, second)
	r.drive.process.Stall(time.Minute) // as a server whose one thread is busy with the goal
	r.RunFor(5*time.Hour + second)
	r.logged(0, "ended in SUCCESS")
	r.check(g.Cancels == 0, "it was cancelled")
}

func TestAServerThatSeemedDeadGetsItsCancel(t *testing.T) {
	r := newRig(t)
	r.run(`<Drive/>`)
	g := r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.drive.process.Freeze(time.Minute)
	r.logged(3*second, "Drive failed: the server of /drive is gone or has stopped answering")
	r.canceled(g, time.Minute)
}

func TestARestartedServerTakesTheNextGoal(t *testing.T) {
	r := newRig(t)
	r.run(`<Drive/>`, "on_finish:=retry")
	r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.drive.process.Crash()
	r.drive = r.serve("drive")
	g := r.goal(r.drive, 1, 4100*ms)
	r.RunFor(time.Minute)
	r.check(g.Live() && len(r.drive.Goals) == 1, "the new goal was disturbed")
	for followed := range r.exec.Goals() {
		r.check(followed.ID() == g.ID, "%s is still followed", followed)
	}
	r.logged(0, "(?m)Drive halted: the server of /drive is gone or has stopped answering$")
}

func TestALateServerIsNamedAndWaitedFor(t *testing.T) {
	r := newRig(t)
	ok(0, r.drive.process.Close())
	r.run(guardedDrive)
	r.RunFor(10 * second)
	r.logged(0, "waiting to start: no action server for /drive")
	r.goal(r.serve("drive"), 1, second)
}

func TestAnAbsentServerFailsItsLeafAfterStartupTimeout(t *testing.T) {
	r := newRig(t)
	ok(0, r.drive.process.Close())
	r.run(`<Fallback><Drive/><Dock/></Fallback>`, "startup_timeout:=2")
	r.goal(r.dock, 1, 5200*ms)
	r.logged(0, "Drive failed: no action server for /drive")
}

func TestAServerOfTheOtherMiddlewareIsNeverCalled(t *testing.T) {
	r := newRig(t)
	ok(0, r.drive.process.Close())
	r.Vendor = ros.CycloneDDS
	foreign := r.serve("drive")
	r.Vendor = ros.FastDDS
	r.Tap = func(s memnet.Sample) { r.check(!strings.HasPrefix(s.Topic, "rq/drive"), "%s was written", s.Topic) }
	r.run(`<Drive/>`)
	r.logged(second, "Drive failed: .*RMW_IMPLEMENTATION=rmw_cyclonedds_cpp")
	r.check(len(foreign.Goals) == 0, "it got a goal")
}

func TestEachOutcomeReachesTheTree(t *testing.T) {
	const leaf = `
Try:
  <<: *drive
  timeout: 1s
  succeed_if: len(result.sequence) == 2
  on_start: {state: "'started'"}
  on_success: {state: "'last ' .. result.sequence[1]"}
  on_failure: {state: "outcome .. ': ' .. reason"}
`
	two := struct{ Sequence []int32 }{[]int32{3, 5}}
	for want, plan := range map[string]rostest.Plan{
		"last 5": {Outcome: ros.GoalSucceeded, Result: two},
		"succeeded: succeed_if is false (len(sequence) 0)":     {Outcome: ros.GoalSucceeded},
		"aborted: /drive aborted the goal":                     {Outcome: ros.GoalAborted, Result: two},
		"rejected: /drive rejected the goal":                   {Reject: true},
		"timeout: the goal took longer than its timeout of 1s": {Outcome: ros.GoalSucceeded, Duration: 5 * second},
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			r.declare(leaf)
			r.drive.Plan = plan
			r.run(`<Fallback><Try state="{state}"/><Dock/></Fallback>`)
			g := r.goal(r.drive, 1, second)
			r.check(r.entry("state").Text() == "started", "on_start wrote %v", r.entry("state"))
			r.RunFor(1100 * ms)
			r.check(r.entry("state").Text() == want, "got %v", r.entry("state"))
			r.check(!g.Live() && (len(r.dock.Goals) == 0) == (want == "last 5"), "the wrong goals are live")
		})
	}
}

func TestAGoalThatEndsAtOnceSucceedsAtOnce(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.Outcome = ros.GoalSucceeded
	r.run(`<Drive/>`)
	r.goal(r.drive, 1, second)
	r.logged(ms, "ended in SUCCESS")
}

func TestALostResultIsAskedForAgain(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 100 * ms}
	lost := 0
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		drop := strings.HasSuffix(s.Topic, "get_resultReply") && lost < 2
		if drop {
			lost++
		}
		return 0, drop
	}
	r.run(`<Drive/>`)
	r.logged(2*second, "ended in SUCCESS")
	r.check(lost == 2, "%d results were lost", lost)
}

func TestRejectionsAreRetriedForALimitedTime(t *testing.T) {
	r := newRig(t)
	r.declare("Insist: {<<: *drive, retry_rejected: 2s}\n")
	r.drive.Plan.Reject = true
	r.run(`<Insist/>`)
	r.logged(3*second, "Insist failed: /drive rejected the goal")
	r.check(len(r.drive.Goals) == 5, "%d tries", len(r.drive.Goals))
	r.do("start")
	r.RunFor(second)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded}
	r.logged(600*ms, "run 2 ended in SUCCESS")
}

func TestBackupMakesProgressAndPrimaryTakesOver(t *testing.T) {
	r := newRig(t)
	r.declare("Primary: {<<: *drive, retry_after: 5s}\n")
	r.drive.Plan.Outcome = ros.GoalAborted
	r.run(`<ReactiveFallback><Primary/><Dock name="Backup"/><Sleep name="StopAndWait" msec="1000"/></ReactiveFallback>`)
	backup := r.goal(r.dock, 1, second)
	r.RunFor(4900 * ms)
	r.check(backup.Cancels == 0 && len(r.drive.Goals) == 1, "Backup was interrupted")

	ok(0, r.drive.process.Close())
	r.RunFor(time.Minute)
	r.check(backup.Cancels == 0, "Backup was interrupted for a server that is away")

	primary := r.goal(r.serve("drive"), 1, second)
	r.check(backup.Ended <= primary.Received, "both ran at once")
	r.logged(0, "Backup halted: Primary started")
}

func TestFeedbackAndResultReachTheBlackboard(t *testing.T) {
	r := newRig(t)
	r.declare(`
Go:
  action: "{robot}/go"
  type: nav2_msgs/action/NavigateToPose
  ports: {robot: string, to: geometry_msgs/msg/Pose, tree: {type: string, optional: true}}
  goal: {pose: {header: {frame_id: map}, pose: "{to}"}, behavior_tree: "{tree}", "no_such_field?": 1}
  outputs: {left: feedback.distance_remaining, at: feedback.current_pose, "code?": result.no_such_field}
  on_halt: {left: -1}
`)
	nav := r.serveAs("r1/go", "nav2_msgs/action/NavigateToPose")
	nav.Plan = rostest.Plan{Feedback: struct{ DistanceRemaining float32 }{2.5}, FeedbackEvery: 100 * ms}
	r.run(`<Sequence><Script code="robot := 'r1'"/><Go robot="{robot}" to="position: {x: 4}" left="{left}" at="{at}" code="{code}"/></Sequence>`)
	g := r.goal(nav, 1, second)
	sent := ok(ok(rosmsg.Default().Action("nav2_msgs/action/NavigateToPose")).Goal.Decode(g.Payload)).Get("pose", "pose")
	r.check(sent.Get("position", "x").Float() == 4 && sent.Get("orientation", "w").Float() == 1, "sent %v", sent)
	r.RunFor(200 * ms)
	r.check(r.entry("left").Float() == 2.5 && r.entry("at").Shape().Type == "geometry_msgs/msg/PoseStamped", "got %v and %v", r.entry("left"), r.entry("at"))
	r.do("stop")
	r.check(r.entry("left").Float() == -1, "on_halt wrote %v", r.entry("left"))
}

func TestATypeUnknownAtBuildTimeNeedsOnlyItsDefinition(t *testing.T) {
	r := newRig(t)
	r.write("share/arm_msgs/srv/Lift.srv", "float64 height\n---\nbool success\nstring message\n")
	r.Types = rosmsg.NewRegistry("", r.Dir)
	r.declare(`
Lift:
  service: lift
  type: arm_msgs/srv/Lift
  ports: {height: float}
  request: {height: "{height}"}
  succeed_if: response.success
  outputs: {said: response.message}
`)
	type reply struct {
		Success bool
		Message string
	}
	ok(ros.Serve(r.node("arm"), "lift", "arm_msgs/srv/Lift", func(in struct{ Height float64 }) reply {
		if in.Height > 1 {
			return reply{false, "too high"}
		}
		return reply{true, "up"}
	}))
	r.run(`<Sequence><Lift height="0.5" said="{said}"/><Lift height="2"/></Sequence>`, "tick_rate:=1")
	r.logged(10*ms, `ended in FAILURE: Lift failed: succeed_if is false \(success false\): "too high"`)
	r.check(r.entry("said").Text() == "up", "said %v", r.entry("said"))
}

func TestAServiceThatDoesNotAnswerFailsItsLeaf(t *testing.T) {
	r := newRig(t)
	r.declare("Ask: {service: ask, type: std_srvs/srv/Trigger}\n")
	calls := 0
	ok(ros.ServeLater(r.user, "ask", "std_srvs/srv/Trigger", func(struct{}, func(struct{})) { calls++ }))
	r.run(`<Ask/>`)
	r.logged(3100*ms, "Ask failed: /ask did not answer within the timeout of 3s")
	r.check(calls == 1 && r.exec.State() == executor.Idle, "%d calls", calls)
}

func TestAPublisherReachesItsSubscriberFromTheFirstTick(t *testing.T) {
	r := newRig(t)
	r.Discovery = 100 * ms
	r.declare(`Say: {publish: speech, type: std_msgs/msg/String, ports: {n: int}, message: {data: "{{n}} is {n}"}}` + "\n")
	heard := r.listen("speech", "std_msgs/msg/String")
	r.run(`<Sequence><Say n="1"/><Say n="2"/></Sequence>`)
	r.RunFor(2 * second)
	r.check(len(*heard) == 2 && (*heard)[1].Get("data").Text() == "{n} is 2", "heard %v", *heard)
}

func TestAServerRecreatedWithinItsProcessFailsTheLeaf(t *testing.T) {
	for _, away := range []time.Duration{0, 100 * ms, second} {
		r := newRig(t)
		node := r.node("managed")
		old := ok(rostest.NewServer(node, "lift", fibonacci, rostest.Options{}))
		r.declare("Lift: {<<: *drive, action: lift}\n")
		r.run(`<Lift/>`)
		r.RunFor(2 * second)
		r.check(len(old.Live()) == 1, "no goal")
		ok(0, old.Close())
		r.After(away, func() { ok(rostest.NewServer(node, "lift", fibonacci, rostest.Options{})) })
		r.logged(3*second, "Lift failed: .*/lift")
	}
}

func TestASlowResultArrives(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 100 * ms, ResultAfter: 2500 * ms}
	r.run(`<Drive/>`)
	r.logged(3*second, "ended in SUCCESS")
}

func TestASecondServerOfTheNameDoesNotHideTheResult(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: second, ResultAfter: 10 * ms}
	r.serve("drive").Plan = rostest.Plan{DecideAfter: 50 * ms, Reject: true}
	r.run(`<Drive/>`)
	r.logged(2*second, "ended in SUCCESS")
}

func TestAThawedSecondServerHoldsBackGoalsWhileItDecidesOnOldOnes(t *testing.T) {
	r := newRig(t)
	twin := r.serve("drive")
	twin.Plan.DecideAfter = second
	r.run(guardedDrive, "autostart:=false")
	r.RunFor(second)
	twin.process.Freeze(6 * second)
	r.do("start")
	r.goal(r.drive, 1, second)
	r.do("stop")
	r.RunUntil(10*second, func() bool { return len(twin.Goals) == 1 })
	r.RunFor(100 * ms)
	r.do("start")
	r.goal(r.drive, 2, 3*second)
	r.check(twin.Goals[0].Status() == ros.GoalCanceled, "a goal left beside the thawed server's copy of the last")
}

func TestAServerOfAnotherTypeDoesNotKeepACancelFromLeaving(t *testing.T) {
	r := newRig(t)
	r.run(guardedDrive)
	g := r.goal(r.drive, 1, second)
	r.serveAs("drive", "nav2_msgs/action/Wait")
	r.RunFor(second)
	r.press(true)
	r.canceled(g, ms)
}

func TestAGoalNeverLeavesAsAnotherType(t *testing.T) {
	r := newRig(t)
	r.declare("Wrong: {action: drive, type: nav2_msgs/action/Wait, goal: {time: 7}}\n")
	ok(0, r.drive.process.Close())
	r.run(`<Parallel success_count="1" failure_count="2"><Wrong/><Drive order="1"/></Parallel>`, "startup_timeout:=1")
	r.RunFor(2 * second)
	late := r.serve("drive")
	r.RunFor(10 * second)
	for _, g := range late.Goals {
		r.check(order(g) == 1, "the server read a Wait goal as order %d", order(g))
	}
	r.logged(0, "the tree uses /drive both as nav2_msgs/action/Wait and as example_interfaces/action/Fibonacci")
}

func TestAGoalThatReachesARestartedServerHoldsBackTheFallback(t *testing.T) {
	r := newRig(t)
	r.run(`<Fallback><Drive/><Dock/></Fallback>`, "autostart:=false")
	r.RunFor(second)
	r.drive.process.Crash()
	r.drive = r.serve("drive")
	r.drive.Plan.DecideAfter = 2800 * ms
	r.RunFor(10 * ms)
	r.do("start")
	g := r.goal(r.drive, 1, second)
	r.RunFor(5 * second)
	r.check(len(r.dock.Goals) == 0 && g.Active(), "the goal was given up for its server's dead predecessor")
}

func TestARestartedServerThatBlocksOnItsFirstGoalIsNotTakenForDead(t *testing.T) {
	r := newRig(t)
	r.run(`<Fallback><Drive/><Dock/></Fallback>`, "autostart:=false")
	r.RunFor(second)
	r.drive.process.Crash()
	r.drive = r.serve("drive")
	r.RunFor(second)
	r.drive.process.Stall(2800 * ms)
	r.do("start")
	r.RunFor(6 * second)
	r.check(len(r.dock.Goals) == 0 && len(r.drive.Live()) == 1, "the busy server was taken for dead")
}

func TestNoGoalLeavesForAServerThatCannotHearItsCancel(t *testing.T) {
	r := newRig(t)
	goals := 0
	sendGoal := ok(rosmsg.Default().Action(fibonacci)).SendGoal
	half := ok(r.node("starting").NewService("drive"+roswire.SendGoalSuffix, sendGoal, func([]byte, ros.Request) { goals++ }))
	r.run(`<Drive/>`)
	r.RunFor(2 * second)
	r.check(goals == 0, "it got a goal")
	ok(0, half.Close())
	r.goal(r.drive, 1, second)
}

func TestAServersDeathFailsALeafInTimeThoughItsGoalIsBeingReplaced(t *testing.T) {
	deaths := map[string]func(*memnet.Participant){
		"quit":   func(p *memnet.Participant) { ok(0, p.Close()) },
		"killed": (*memnet.Participant).Crash,
	}
	for name, die := range deaths {
		for _, after := range []time.Duration{0, 150 * ms, 2 * second} {
			t.Run(name+" "+after.String(), func(t *testing.T) {
				r := newRig(t)
				r.declare("Follow: {<<: *drive, replace_goal: true}\n")
				r.run(`<Follow order="{order}"/>`, "blackboard.order:=1")
				r.goal(r.drive, 1, second)
				r.RunFor(second)
				die(r.drive.process)
				r.RunFor(after)
				ok(0, r.set("blackboard.order", int64(2)))
				r.logged(3*second-after, "Follow failed: the server of /drive is gone")
			})
		}
	}
}
