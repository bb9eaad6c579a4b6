package btxml_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

func TestCheckEnforcesTheLimitsOnNames(t *testing.T) {
	for traits, limit := range map[bt.Traits]int{
		{Server: "arm/{to}"}: limits.Actions, {Service: "{to}"}: limits.Endpoints, {Publishes: "{to}"}: limits.Endpoints,
	} {
		nodes := bt.NewRegistry()
		nodes.Replace(&bt.Manifest{
			Tag: "Leaf", Traits: traits, Ports: []bt.PortInfo{{Name: "to", Type: bt.TypeString}},
			Build: bt.Shared(bt.TickFunc(func(*bt.Node) bt.Status { return bt.Success })),
		})
		check := func(names int) []btxml.Finding {
			var text strings.Builder
			text.WriteString("<Sequence>\n<Leaf to='n0'/>\n")
			for i := range names {
				fmt.Fprintf(&text, "<Leaf to='n%d'/>\n", i)
			}
			path := filepath.Join(t.TempDir(), "tree.xml")
			if err := os.WriteFile(path, []byte(text.String()+"</Sequence>"), 0o600); err != nil {
				t.Fatal(err)
			}
			return btxml.Check(path, btxml.Options{Nodes: nodes})
		}
		if found := check(limit); len(found) != 0 {
			t.Errorf("%+v at the limit: %v", traits, found)
		}
		if found := check(limit + 2); len(found) != 1 || found[0].Severity != btxml.Error || found[0].Line != limit+3 {
			t.Errorf("%+v past the limit: %v", traits, found)
		}
	}
}
