package e2e

import (
	"bufio"
	"os"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/cli"
	"github.com/btexec/btexec/pkg/dds"
)

// customRole is a custom executor with leaves that misbehave.
var customRole = wiretest.Role{Name: "custom", Main: func() error {
	leaf := func(tag string, do func()) *bt.Manifest {
		return &bt.Manifest{Tag: tag, Kind: bt.KindCondition, Build: bt.Shared(bt.TickFunc(func(*bt.Node) bt.Status {
			do()
			return bt.Success
		}))}
	}
	cli.Main(cli.App{Open: dds.Open, Nodes: []*bt.Manifest{
		leaf("Boom", func() { panic("boom") }),
		leaf("BoomElsewhere", func() { go panic("boom") }),
		leaf("ReadLine", func() { bufio.NewScanner(os.Stdin).Scan() }),
	}})
	return nil
}}

// onPress drives, and ticks a leaf while the e-stop is pressed.
func onPress(leaf string) actor.Mission {
	return actor.Mission{Tree: "<ReactiveSequence><Fallback><Released/>" + leaf + "</Fallback><Drive/></ReactiveSequence>"}
}
