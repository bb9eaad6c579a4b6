package main

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/btexec/btexec/internal/testkit/numbered"
)

// A feature is timed through `btexec test`, which runs the whole executor, at a size and at ten times it.
type feature struct {
	title string // with %d for the size
	size  int
	files func(size int) featureFiles
}

type featureFiles struct{ tree, leaves, data, params, steps string }

const (
	boolType      = "type: std_msgs/msg/Bool"
	fibonacciType = "type: example_interfaces/action/Fibonacci"
	expectSuccess = "- {expect_end: SUCCESS, within: 1h}\n"
)

var features = []feature{
	{"ForEach over a data file of %d rows", 10_000, func(n int) featureFiles {
		return featureFiles{
			tree: `<Script code="sum := 0.0"/><ForEach items="{rows}" item="{row}"><Script code="sum += row.x"/></ForEach>`,
			data: "rows:\n" + numbered.Lines(n, "- {name: s%[1]d, x: %[1]d.5, y: 2}"), steps: expectSuccess,
		}
	}},
	{"%d action names", 100, func(n int) featureFiles {
		return featureFiles{
			tree: numbered.Lines(n, "<A%d/>"), leaves: numbered.Lines(n, "A%[1]d: {action: a%[1]d, "+fibonacciType+"}"),
			steps: numbered.Lines(n, "- succeed: a%d") + expectSuccess,
		}
	}},
	{"%d topics", 400, func(n int) featureFiles {
		return featureFiles{
			tree: numbered.Lines(n, "<C%d/>"), leaves: numbered.Lines(n, "C%[1]d: {topic: t%[1]d, "+boolType+", max_age: never, succeed_if: msg.data}"),
			steps: numbered.Lines(n, "- {publish: t%d, with: {data: true}}") + expectSuccess,
		}
	}},
	{"a stream of %d messages", 10_000, func(n int) featureFiles {
		return featureFiles{
			tree: "<Creep/>", steps: expectSuccess,
			leaves: fmt.Sprintf("Creep: {publish: cmd_vel, type: geometry_msgs/msg/Twist, rate: 100, duration: %d, stop: {}}", n/100),
		}
	}},
	{"%d waits for a message", 1000, func(n int) featureFiles {
		return featureFiles{
			tree: fmt.Sprintf(`<Repeat num_cycles="%d"><Button/></Repeat>`, n), leaves: "Button: {wait_for: button, " + boolType + "}",
			steps: "- {publish: button, with: {data: true}}\n" + expectSuccess,
		}
	}},
	{"%d goals with `state_file`", 1000, func(n int) featureFiles {
		return featureFiles{
			tree: fmt.Sprintf(`<Repeat num_cycles="%d"><Drive/></Repeat>`, n), leaves: "Drive: {action: drive, " + fibonacciType + "}",
			params: "state_file: state.json",
			steps:  "- {server: drive, outcome: succeed}\n" + expectSuccess,
		}
	}},
	{"%d served goals", 100, func(n int) featureFiles {
		return featureFiles{
			tree: `<Sleep msec="10"/>`, params: "serve: {action: mission, " + fibonacciType + "}",
			steps: strings.Repeat("- {send_goal: mission, with: {order: 1}}\n- {expect_result: mission, with: {status: 4}}\n", n),
		}
	}},
}

// featureJobs writes the inputs of each feature.
func (s *session) featureJobs() (jobs []job, err error) {
	for i, f := range features {
		for _, size := range []int{f.size, 10 * f.size} {
			name, files := fmt.Sprintf("feature-%d-%d", i, size), f.files(size)
			scenario := fmt.Sprintf("tree: %[1]s.xml\nleaves: %[1]s.leaves\nparams:\n  data_files: [%[1]s.data]\n  %s\nsteps:\n%s", name, files.params, files.steps)
			for extension, text := range map[string]string{
				".xml": document("<Sequence>" + files.tree + "</Sequence>"), ".leaves": files.leaves, ".data": files.data,
			} {
				if _, err := s.write(name+extension, text); err != nil {
					return nil, err
				}
			}
			path, err := s.write(name+".yaml", scenario)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, job{"`test`: " + message.NewPrinter(language.English).Sprintf(f.title, size), []string{"test", path}})
		}
	}
	return jobs, nil
}
