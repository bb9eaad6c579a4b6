package trace_test

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/tools/trace"
)

func TestTextOnAVirtualClock(t *testing.T) {
	got, err := run(t, `<Sequence><Script code="who := 'me'"/><Timeout msec="50"><A any="port"/></Timeout></Sequence>`,
		trace.Tracer{Ticks: 5, HaltAfter: []int{5}, Period: 20 * time.Millisecond, Format: trace.Text}, "A= running")
	const want = `tick 1   RUNNING  A:RUNNING
tick 2   RUNNING  A:RUNNING
tick 3   RUNNING  A:RUNNING
tick 4   FAILURE  A:HALTED
tick 5   RUNNING  A:RUNNING A:HALTED
{who} = "me"
`
	if got != want || err != nil {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestSummaryCountsWhatTheOtherFormatsList(t *testing.T) {
	tracer := trace.Tracer{Ticks: 7, HaltAfter: []int{9, 1, 1}, Format: trace.Summary}
	got, err := run(t, `<Sequence><A/><B/></Sequence>`, tracer, "A=S,F", "B=R,S,R")
	if !strings.HasPrefix(got, "7 ticks: 3 RUNNING, 2 SUCCESS, 2 FAILURE, 0 SKIPPED\n") || err != nil {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestAnAbortEndsTheTrace(t *testing.T) {
	got, err := run(t, `<Sequence><A/><Script code="x += 1"/></Sequence>`, trace.Tracer{Ticks: 5, Format: trace.Text}, "A=R,S")
	if strings.Count(got, "\n") != 2 || err == nil || !strings.HasPrefix(err.Error(), "t.xml:1: Script: ") || !strings.HasSuffix(err.Error(), "(in tick 2)") {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestBadStubs(t *testing.T) {
	for _, text := range []string{"A", "=S", "A=", "A=S,,F", "A=IDLE"} {
		if _, err := new(trace.Tracer).Stub(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
