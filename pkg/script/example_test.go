package script_test

import (
	"fmt"

	"github.com/btexec/btexec/pkg/script"
)

func Example() {
	vars := script.Vars{}
	low, err := script.Compile("battery < 20 && mode in ['drive', 'patrol']", vars)
	if err != nil {
		panic(err)
	}
	vars["mode"].Set(script.String("patrol"))
	for _, level := range []float64{80, 12.5} {
		vars["battery"].Set(script.Float(level))
		fmt.Println(low.Test())
	}
	// Output:
	// false <nil>
	// true <nil>
}

func ExampleValue_Get() {
	program, err := script.Compile("picks := [{sku: 'A7', count: 0}, {sku: 'B2', count: 3}]; first(p in picks, p.count > 0)", script.Vars{})
	if err != nil {
		panic(err)
	}
	pick, err := program.Eval()
	fmt.Println(pick.Get("sku").Text(), pick.Get("count").Int(), err)
	// Output: B2 3 <nil>
}
