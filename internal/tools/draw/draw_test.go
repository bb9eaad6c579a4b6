package draw_test

import (
	"os"

	"github.com/btexec/btexec/internal/tools/draw"
	"github.com/btexec/btexec/pkg/bt"
)

// awkward has a name and a script that would mean something in each format.
func awkward() *bt.Tree {
	test := bt.New("ScriptCondition").With("code", "a <\n  1")
	root := bt.New("Sequence", bt.SubTree("Check", test), bt.New("Sleep").With("msec", "5"))
	root.Name = "\"]\x1b"
	tree, err := bt.Build(root)
	if err != nil {
		panic(err)
	}
	return tree
}

func ExampleText() {
	_ = draw.Text(os.Stdout, awkward())
	// Output:
	// Sequence "\"]\x1b"
	// ├─ SubTree ID=Check
	// │  └─ ScriptCondition code="a < 1"
	// └─ Sleep msec=5
}

func ExampleMermaid() {
	_ = draw.Mermaid(os.Stdout, awkward())
	// Output:
	// flowchart TD
	//   n0{{"Sequence<br>#34;#92;#34;]#92;x1b#34;"}}
	//   n1[["SubTree<br>ID=Check"]]
	//   n0 --> n1
	//   n2(["ScriptCondition<br>code=#34;a #60; 1#34;"])
	//   n1 --> n2
	//   n3["Sleep<br>msec=5"]
	//   n0 --> n3
}

func ExampleDOT() {
	_ = draw.DOT(os.Stdout, awkward())
	// Output:
	// digraph {
	//   ordering=out
	//   n0 [label="Sequence\n\"\\\"]\\x1b\"", shape=hexagon]
	//   n1 [label="SubTree\nID=Check", shape=box, peripheries=2]
	//   n0 -> n1
	//   n2 [label="ScriptCondition\ncode=\"a < 1\"", shape=ellipse]
	//   n1 -> n2
	//   n3 [label="Sleep\nmsec=5", shape=box]
	//   n0 -> n3
	// }
}

func ExampleText_awkwardTag() {
	tree, _ := bt.Build(bt.Condition("a\nb", nil))
	_ = draw.Text(os.Stdout, tree)
	// Output: "a\nb"
}
