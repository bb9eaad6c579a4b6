package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/tools/verify"
)

// largeTree has 200 nodes, 30 of them leaves. A tick can pass through it in over a billion ways.
func largeTree() string {
	var steps string
	for i := range 14 {
		action := wrap(`RetryUntilSuccessful num_attempts="3"`, wrap(`Timeout msec="1000"`, fmt.Sprintf("<Act%d/>", i)))
		step := wrap("ForceSuccess", wrap("ReactiveFallback", fmt.Sprintf(`<Condition ID="Done%d"/>`, i%7), action))
		for range 4 {
			step = wrap("Inverter", wrap("Sequence", step))
		}
		steps += step
	}
	return wrap("ReactiveSequence", "<G/>", wrap("Sequence", steps, "<Last/>"))
}

func TestLargeTree(t *testing.T) {
	results := prove(t, undefined(write(t, t.TempDir(), "t.xml", largeTree())), verify.Options{Guards: []string{"G"}})
	if results[0].Verdict != verify.Proved {
		t.Errorf("got %v", results)
	}
}

func BenchmarkLargeTree(b *testing.B) {
	subject := undefined(write(b, b.TempDir(), "t.xml", largeTree()))
	for name, opts := range map[string]verify.Options{"guard": {Guards: []string{"G"}}, "reachable": {Reachable: true}, "finishes": {Finishes: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if r := prove(b, subject, opts)[0]; r.Verdict != verify.Proved {
					b.Fatal(r)
				}
			}
		})
	}
}

// In each of these the states are far too many to visit.
func TestWideParallels(t *testing.T) {
	retried := wrap(`RetryUntilSuccessful num_attempts="3"`, "<A/>")
	wide, guard := wrap("ParallelAll", strings.Repeat(retried, 30)), verify.Options{Guards: []string{"G"}}.Hasty()
	branches := strings.Repeat(wrap("ReactiveSequence", "<G/>", retried), 15)
	for name, c := range map[string]struct {
		xml   string
		opts  verify.Options
		want  verify.Verdict
		ticks int
	}{
		"guarded from above":     {wrap("ReactiveSequence", "<G/>", wide), guard, verify.Proved, 0},
		"guarded in each branch": {wrap("Sequence", strings.Repeat(wrap("Parallel", branches), 3)), guard, verify.Proved, 0},
		"under a memory node":    {wrap("Sequence", "<G/>", wide), guard, verify.Refuted, 2},
		"one branch unguarded":   {wrap("Parallel", branches, wrap("Sequence", "<G/>", "<B/>")), guard, verify.Refuted, 2},
		"exclusive":              {wrap("Sequence", wide, "<B/>"), verify.Options{Exclusive: [][]string{{"A", "B"}}}.Hasty(), verify.Proved, 0},
		"reachable":              {wrap("Fallback", wrap("Sequence", wide, "<B/>"), "<B/>"), verify.Options{Reachable: true}.Hasty(), verify.Proved, 0},
	} {
		if r := prove(t, undefined(write(t, t.TempDir(), "t.xml", c.xml)), c.opts)[0]; r.Verdict != c.want || len(r.Ticks) != c.ticks {
			t.Errorf("%s: got %v", name, r)
		}
	}
}

// longSequence has n actions in a row, each wrapped in the tags.
func longSequence(n int, tags ...string) string {
	var steps strings.Builder
	for i := range n {
		step := fmt.Sprintf("<A%d/>", i)
		for _, tag := range tags {
			step = wrap(tag, step)
		}
		steps.WriteString(step)
	}
	return wrap("ReactiveSequence", "<G/>", wrap("Sequence", steps.String()))
}

var everyProperty = verify.Options{Guards: []string{"G"}, Exclusive: [][]string{{"A1", "A90"}}, Reachable: true, Finishes: true}

func TestLongSequence(t *testing.T) {
	for _, r := range prove(t, undefined(write(t, t.TempDir(), "t.xml", longSequence(300))), everyProperty) {
		if r.Verdict != verify.Proved {
			t.Errorf("got %v", r)
		}
	}
}

func BenchmarkLongSequence(b *testing.B) {
	for name, tags := range map[string][]string{"plain": nil, "retried": {`Timeout msec="5"`, `RetryUntilSuccessful num_attempts="3"`}} {
		subject := undefined(write(b, b.TempDir(), "t.xml", longSequence(1000, tags...)))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				prove(b, subject, everyProperty)
			}
		})
	}
}
