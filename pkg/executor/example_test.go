package executor_test

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/btexec/btexec/pkg/cli"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// speedLimit adds a parameter to the node, and a function that gives its value to declarations.
func speedLimit() executor.Extension {
	var params *ros.Params // nil under commands that need no ROS, such as check
	limit := func([]script.Value) (script.Value, error) {
		if params == nil {
			return script.Value{}, &leaves.UnknownError{Cause: "there is no node"}
		}
		return script.Float(ros.ParamAs[float64](params, "speed_limit")), nil
	}
	return executor.Extension{
		Register: func(c *leaves.Catalog) error {
			c.Functions["speed_limit"] = &leaves.Function{Func: script.Func{Call: limit}}
			return nil
		},
		Attach: func(e *executor.Executor) error {
			params = e.Node().Params()
			e.Observe(executor.Hooks{Event: func(event executor.Event) {
				if event.Kind == executor.RunEnded {
					fmt.Println(event.Text)
				}
			}})
			return params.Declare(ros.Param{Name: "speed_limit", Default: 1.0, Max: 2, Description: "In m/s."})
		},
	}
}

func ExampleExtension() {
	app := cli.App{Extensions: func() []executor.Extension { return []executor.Extension{speedLimit()} }}
	app.Execute(context.Background(), []string{"test", "testdata/speed_limit/scenario.yaml"}, io.Discard, os.Stderr)
	// Output:
	// run 1 ended in FAILURE: MayGo turned false (speed 0.8)
	// run 2 ended in SUCCESS: MayGo turned true (speed 0.8); call /bt_executor/start to run it again
}
