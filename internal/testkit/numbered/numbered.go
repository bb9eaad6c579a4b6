// Package numbered writes the large trees, leaves and data files of the benchmarks.
package numbered

import (
	"fmt"
	"strings"
)

// Lines returns a line for each number below count, which the format has as %[1]d.
func Lines(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}
