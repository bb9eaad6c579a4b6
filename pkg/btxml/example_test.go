package btxml_test

import (
	"fmt"

	"github.com/btexec/btexec/pkg/btxml"
)

func Example() {
	definition, err := btxml.Parse("sum.xml", `
		<Sequence>
			<Script code="sum := 0"/>
			<ForEach items="1;2;3" item="{n}"><Script code="sum += n"/></ForEach>
		</Sequence>`, btxml.Options{})
	if err != nil {
		panic(err)
	}
	tree, err := definition.Build("")
	if err != nil {
		panic(err)
	}
	for range 3 {
		fmt.Println(tree.Tick(0))
	}
	fmt.Println(tree.Blackboard().Get("sum"))
	// Output:
	// RUNNING <nil>
	// RUNNING <nil>
	// SUCCESS <nil>
	// 6
}
