package cli_test

import (
	"context"
	"os"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/cli"
)

// Every command of an App knows the App's own nodes. A real program sets Open to dds.Open and calls
// cli.Main(app), which takes the command from os.Args.
func Example() {
	isDoorOpen := &bt.Manifest{
		Tag: "IsDoorOpen", Kind: bt.KindCondition,
		Build: bt.Shared(bt.TickFunc(func(*bt.Node) bt.Status { return bt.Success })),
	}
	app := cli.App{Nodes: []*bt.Manifest{isDoorOpen}}
	app.Execute(context.Background(), []string{"trace", "testdata/door.xml", "--ticks", "2"}, os.Stdout, os.Stderr)
	// Output:
	// tick 1   RUNNING
	// tick 2   SUCCESS
}
