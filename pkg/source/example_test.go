package source_test

import (
	"fmt"

	"github.com/btexec/btexec/pkg/source"
)

func Example() {
	const file = "gripper.yaml"
	top, err := source.ParseYAML(file, []byte("timeout: 500ms\nforse: 20\n"))
	if err != nil {
		panic(err)
	}
	w := &source.Walker{File: file}
	fields := w.Fields(top, "timeout", "force")
	fmt.Println(w.Duration(fields["timeout"]))
	fmt.Println(w.Err())
	// Output:
	// 500ms
	// gripper.yaml:2: unknown key "forse"; did you mean "force"?
}
