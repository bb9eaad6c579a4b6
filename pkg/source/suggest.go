package source

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns `; did you mean "X"?` for the known name nearest to a misspelt one, or "" if
// none is near.
func Suggest(name string, known []string) string {
	best, limit := "", min(len(name)/3, 3)+2
	for _, k := range known {
		if max(len(k)-len(name), len(name)-len(k)) >= limit {
			continue
		}
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k))
		if d < len(name) && (d < limit || d == limit && best != "" && k < best) {
			best, limit = k, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// SuggestOrList is Suggest, except that it lists the known names when none is near.
func SuggestOrList(name string, known []string) string {
	if hint := Suggest(name, known); hint != "" || len(known) == 0 {
		return hint
	}
	return "; expected one of " + strings.Join(known, ", ")
}
