package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// leaf is the Go twin of the leaves in peer.cpp.
type leaf struct{ result bt.Status }

func (l *leaf) Tick(*bt.Node) bt.Status { return l.result }
func (l *leaf) Halt(*bt.Node)           {}

var leaves = map[string]bt.Status{"Pass": bt.Success, "Fail": bt.Failure, "Busy": bt.Running}

func newRegistry() *bt.Registry {
	registry := bt.NewRegistry()
	for tag, result := range leaves {
		registry.Replace(&bt.Manifest{Tag: tag, Build: func(*bt.Builder) (bt.Behavior, error) { return &leaf{result}, nil }})
	}
	return registry
}

func parse(text string, registry *bt.Registry) (*bt.Tree, error) {
	definition, err := btxml.Parse("bench.xml", text, btxml.Options{Nodes: registry})
	if err != nil {
		return nil, err
	}
	return definition.Build("")
}

func loadFile(path string) (*bt.Tree, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(string(text), newRegistry())
}

func ticking(tree *bt.Tree) func(int) error {
	return func(count int) error {
		for range count {
			if _, err := tree.Tick(0); err != nil {
				return err
			}
		}
		return nil
	}
}

// A cost is what one engine needs for one tree. Times are in nanoseconds.
type cost struct{ tick, allocations, load, bytes float64 }

// peerCost returns NaNs if there is no peer.
func (s *session) peerCost(path string) (c cost, err error) {
	if s.peer == "" {
		return cost{math.NaN(), math.NaN(), math.NaN(), math.NaN()}, nil
	}
	out, err := exec.Command(s.peer, path).Output()
	if err == nil {
		_, err = fmt.Sscan(string(out), &c.tick, &c.allocations, &c.load, &c.bytes)
	}
	return c, err
}

// A tickRow is the time of a tick on the peer, and on the engine by three ways in.
type tickRow struct {
	peer                  cost
	api, trace, recording float64
	allocations           float64
	nodes                 int
}

func (s *session) ticks() error {
	paths, err := filepath.Glob(s.trees)
	if err != nil {
		return err
	}
	header("Time per tick", "Tree", "Nodes", "BehaviorTree.CPP", "Go API", "`btexec trace`", "Recording, as `btexec run`", "Allocations (its, ours)")
	var logs [3]float64
	for _, path := range paths {
		r := tickRow{peer: cost{tick: math.Inf(1)}, api: math.Inf(1), trace: math.Inf(1), recording: math.Inf(1)}
		for range rounds {
			if err := s.tickRound(path, &r); err != nil {
				return err
			}
		}
		cells := []string{strings.TrimSuffix(filepath.Base(path), ".xml"), strconv.Itoa(r.nodes), duration(r.peer.tick)}
		for i, ns := range []float64{r.api, r.trace, r.recording} {
			cells = append(cells, duration(ns)+ratio(r.peer.tick/ns))
			logs[i] += math.Log(r.peer.tick/ns) / float64(len(paths))
		}
		row(append(cells, figure(r.peer.allocations, "")+", "+figure(r.allocations, ""))...)
	}
	row("Geometric mean", "", "", figure(math.Exp(logs[0]), "x"), figure(math.Exp(logs[1]), "x"), figure(math.Exp(logs[2]), "x"), "")
	return nil
}

func (s *session) tickRound(path string, r *tickRow) error {
	peer, err := s.peerCost(path)
	if err != nil {
		return err
	}
	tree, err := loadFile(path)
	if err != nil {
		return err
	}
	api, err := fastest(ticking(tree))
	if err != nil {
		return err
	}
	tree.Record(nil)
	recording, err := fastest(ticking(tree))
	if err != nil {
		return err
	}
	r.allocations = testing.AllocsPerRun(1, func() { _ = ticking(tree)(100) }) / 100

	// Starting and loading are counted too, so tick for long enough to make them small.
	count := int(3e8 / api)
	trace, err := s.command(traceArgs(path, "summary", count)...)
	peer.tick = min(peer.tick, r.peer.tick)
	r.peer, r.nodes = peer, tree.Len()
	r.api, r.trace, r.recording = min(r.api, api), min(r.trace, trace/float64(count)), min(r.recording, recording)
	return err
}

func traceArgs(path, format string, ticks int) []string {
	args := []string{"trace", path, "--format", format, "--ticks", strconv.Itoa(ticks)}
	text, _ := os.ReadFile(path) // btexec reports a file that cannot be read
	for tag, result := range leaves {
		if strings.Contains(string(text), "<"+tag) {
			args = append(args, "--stub", tag+"="+result.String())
		}
	}
	return args
}

func document(body string) string {
	return `<root BTCPP_format="4"><BehaviorTree ID="Main">` + "\n" + body + "</BehaviorTree></root>\n"
}

// mixedTree returns a tree of about count nodes with names, ports and scripts that all differ.
func mixedTree(count int) string {
	var body strings.Builder
	for i := range count / 5 {
		fmt.Fprintf(&body, `<Fallback name="step %d">
  <ScriptCondition code="done &gt; %[1]d"/>
  <RetryUntilSuccessful num_attempts="3"><Pass/></RetryUntilSuccessful>
  <Fail/>
</Fallback>
`, i)
	}
	return document(`<Sequence><Script code="done := 0"/>` + "\n" + body.String() + "</Sequence>\n")
}

func flatTree(tag string, passes int, last string) string {
	return document("<" + tag + ">\n" + strings.Repeat("<Pass/>\n", passes) + last + "</" + tag + ">\n")
}

func (s *session) load() error {
	header("Loading from XML text", "Tree", "BehaviorTree.CPP", "btexec", "Its bytes a node", "Our bytes a node")
	for _, input := range []struct{ name, text string }{
		{"10,000 plain leaves", flatTree("Sequence", 10_000, "")},
		{"10,000 nodes with names, ports and scripts", mixedTree(10_000)},
	} {
		path, err := s.write("load.xml", input.text)
		if err != nil {
			return err
		}
		peerLoad, load, registry := math.Inf(1), math.Inf(1), newRegistry()
		var peer cost
		for range rounds {
			if peer, err = s.peerCost(path); err != nil {
				return err
			}
			peerLoad = min(peerLoad, peer.load)
			for range 11 {
				runtime.GC() // as on the peer, freeing the last tree is not counted
				start := threadNanoseconds()
				if _, err := parse(input.text, registry); err != nil {
					return err
				}
				load = min(load, threadNanoseconds()-start)
			}
		}
		before := heapBytes()
		tree, err := loadFile(path)
		if err != nil {
			return err
		}
		bytes := heapBytes() - before
		nodes := float64(tree.Len())
		row(input.name, duration(peerLoad), duration(load)+ratio(peerLoad/load), figure(peer.bytes/nodes, ""), figure(bytes/nodes, "")+ratio(peer.bytes/bytes))
	}
	return nil
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
