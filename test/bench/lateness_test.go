package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/cli"
	"github.com/btexec/btexec/pkg/dds"
	"github.com/btexec/btexec/pkg/executor"
)

// ticks are the scheduled ticks of a run.
type ticks struct {
	Late   times
	Ended  times // by actor.Now
	Missed []int // deadlines skipped so far
}

// timedRole is btexec, printing its ticks when it ends.
var timedRole = wiretest.Role{Name: "timed", Main: func() error {
	const room = 1 << 16
	log := ticks{Late: make(times, 0, room), Ended: make(times, 0, room), Missed: make([]int, 0, room)}
	missed := 0
	hooks := executor.Hooks{
		Ticked: func(t *executor.Tick) {
			if !t.Early && !t.Between {
				missed += t.Missed
				log.Late, log.Ended, log.Missed = append(log.Late, t.Lateness), append(log.Ended, actor.Now()), append(log.Missed, missed)
			}
		},
		Close: func() {
			text, _ := json.Marshal(log) // numbers always encode
			fmt.Fprintf(os.Stdout, "ticks %s\n", text)
		},
	}
	cli.Main(cli.App{Open: dds.Open, Extensions: func() []executor.Extension {
		return []executor.Extension{{Attach: func(e *executor.Executor) error { e.Observe(hooks); return nil }}}
	}})
	return nil
}}

// sleepLoop is the floor: a thread that sleeps to absolute deadlines and does nothing else.
func sleepLoop(period, length time.Duration) (late times, cpu time.Duration) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	used := func() time.Duration {
		var at unix.Timespec
		must(unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &at))
		return time.Duration(at.Nano())
	}
	must(unix.Prctl(unix.PR_SET_TIMERSLACK, 1, 0, 0, 0)) // as the executor does
	before := used()
	for due, end := actor.Now()+period, actor.Now()+length; due < end; {
		at := unix.NsecToTimespec(int64(due))
		if unix.ClockNanosleep(unix.CLOCK_MONOTONIC, unix.TIMER_ABSTIME, &at, nil) == nil {
			behind := actor.Now() - due
			late = append(late, behind)
			due += (behind/period + 1) * period
		}
	}
	return late, used() - before
}

// drift is how far the last tenth of the ticks has moved against the first, on an even grid.
func (t ticks) drift(period time.Duration) time.Duration {
	offsets := make(times, len(t.Ended))
	for i, ended := range t.Ended {
		offsets[i] = ended - time.Duration(i+t.Missed[i])*period
	}
	tenth := len(offsets) / 10
	return offsets[len(offsets)-tenth:].p50() - offsets[:tenth].p50()
}

func tickLateness(b bench) {
	for _, rate := range []int{50, 1000} {
		net, period := b.net(), time.Second/time.Duration(rate)
		server := actor.StartServer(b, net)
		actor.NewOperator(b, net).Stop(false)
		mission := actor.Mission{Tree: actor.GuardedDrive, Params: withFlags(fmt.Sprint("tick_rate:=", rate))}
		timed := net.StartRole(b, timedRole, mission.Args(b)...)
		server.Await(b, "start")
		floor, _ := sleepLoop(period, max(time.Duration(*samples/2)*period, 3*time.Second))
		timed.Signal(b, syscall.SIGINT)
		var got ticks
		if err := json.Unmarshal([]byte(timed.Expect(b, `ticks (\{.*\})\n`)[1]), &got); err != nil {
			b.Fatal(err)
		}
		drift, missed := got.drift(period), got.Missed[len(got.Missed)-1]
		b.row(fmt.Sprintf("Tick lateness at %d Hz", rate),
			fmt.Sprintf("%v, drift %s, %d of %d missed", got.Late, short(drift), missed, len(got.Late)+missed),
			"a sleep loop: "+floor.String())
	}
}
