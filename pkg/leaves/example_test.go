package leaves_test

import (
	"fmt"

	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// A leaf that is only an expression needs no ROS, so this one is ticked by hand.
func ExampleCatalog() {
	catalog := leaves.NewCatalog(rosmsg.Default())
	catalog.Functions["payload"] = &leaves.Function{Func: script.Func{
		Call: func([]script.Value) (script.Value, error) { return script.Float(12.5), nil },
	}}
	if err := catalog.LoadText("leaves.yaml", []byte("IsLighterThan: {ports: {kg: float}, succeed_if: payload() < kg}")); err != nil {
		panic(err)
	}
	definition, err := btxml.Parse("tree.xml", `<IsLighterThan kg="20"/>`, btxml.Options{Nodes: catalog.Nodes})
	if err != nil {
		panic(err)
	}
	tree, err := definition.Build("")
	if err != nil {
		panic(err)
	}
	fmt.Println(tree.Tick(0))
	// Output: SUCCESS <nil>
}
