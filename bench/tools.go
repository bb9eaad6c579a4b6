package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
)

const (
	referenceMission = "config/pick_and_place.xml"
	referenceGuard   = "IsEmergencyStopInactive"
)

// mission returns a guarded mission of the shipped leaves, with six nodes for each stop.
func mission(stops int) string {
	var body strings.Builder
	for i := range stops {
		fmt.Fprintf(&body, `<Fallback name="stop %d">
  <Timeout msec="60000"><RetryUntilSuccessful num_attempts="2"><MoveTo x="%[1]d" y="0"/></RetryUntilSuccessful></Timeout>
  <ForceSuccess><Sleep msec="1000"/></ForceSuccess>
</Fallback>
`, i)
	}
	return document("<ReactiveSequence><" + referenceGuard + "/><Sequence>\n" + body.String() + "</Sequence></ReactiveSequence>\n")
}

// scenario drives a mission through its first stops, taking some time over each.
func scenario(tree string, stops int, each string) string {
	return "tree: " + tree + "\nsteps:\n  - {publish: emergency_stop, with: {data: false}}\n" +
		strings.Repeat("  - expect_goal: navigate_to_pose\n  - wait: "+each+"\n  - succeed: navigate_to_pose\n", stops)
}

// A job is one row of the table of commands.
type job struct {
	title string
	args  []string
}

func (s *session) tools() error {
	for name, text := range map[string]string{
		"200.xml": mission(33), "800.xml": mission(133), "2000.xml": mission(333), "10000.xml": mission(1667), "100000.xml": mission(16_667),
		"mixed.xml": mixedTree(10_000),
		"hour.yaml": scenario("2000.xml", 120, "30s"), "many.yaml": scenario("10000.xml", 1000, "100ms"),
	} {
		if _, err := s.write(name, text); err != nil {
			return err
		}
	}
	ofFeatures, err := s.featureJobs()
	if err != nil {
		return err
	}
	in := func(name string) string { return filepath.Join(s.dir, name) }

	header("Commands, from start to exit", "Command and input", "CPU time")
	for _, job := range append([]job{
		{"`check`: the reference mission", []string{"check", referenceMission}},
		{"`check`: 10,000 nodes", []string{"check", in("10000.xml")}},
		{"`check`: 100,000 nodes", []string{"check", in("100000.xml")}},
		{"`trace` as JSON lines: 8 nodes, 100,000 ticks", traceArgs("bench/trees/guard.xml", "jsonl", 100_000)},
		{"`trace` as JSON lines: 10,000 nodes, 100 ticks", traceArgs(in("mixed.xml"), "jsonl", 100)},
		{"`test`: the reference mission's e-stop", []string{"test", "config/scenarios/pick_and_place/estop.yaml"}},
		{"`test`: 2,000 nodes, an hour at 50 Hz", []string{"test", in("hour.yaml")}},
		{"`test`: 10,000 nodes, 1,000 goals", []string{"test", in("many.yaml")}},
		{"`verify`: the reference mission", []string{"verify", referenceMission, "--guard", referenceGuard}},
		{"`verify`: 200 nodes", []string{"verify", in("200.xml"), "--guard", referenceGuard}},
		{"`verify`: 800 nodes", []string{"verify", in("800.xml"), "--guard", referenceGuard}},
	}, ofFeatures...) {
		best := math.Inf(1)
		for range rounds {
			ns, err := s.command(job.args...)
			if err != nil {
				return err
			}
			best = min(best, ns)
		}
		row(job.title, duration(best))
	}
	return nil
}
