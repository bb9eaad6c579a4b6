package scenario

import (
	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/tools/verify"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/rosmsg"
)

func (r *Result) replay(top *yaml.Node, opts Options) error {
	catalog, err := executor.NewCatalog(rosmsg.Default(), opts.extensions())
	if err != nil {
		return err
	}
	replayed, err := verify.Replay(r.File, top, catalog)
	if err != nil {
		return err
	}
	r.Name, r.Trace = replayed.Name, replayed.Ticks
	reach := opts.Coverage.add(replayed.Tree)
	for n := range replayed.Tree.Nodes() {
		if replayed.Reached[n.ID()] {
			reach(n)
		}
	}
	if replayed.Failure != nil {
		return Failure{replayed.Failure}
	}
	return nil
}
