package source

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns `; did you mean "X"?` for the known name nearest to a misspelt one, or "" if
// none is near.
func Suggest(name string, known []string) string {
	const longest = 200 // comparing two names takes the product of their lengths
	if len(name) > longest {
		return ""
	}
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

// SuggestAndList is Suggest after a list of the known names, which is cut short if they are many.
func SuggestAndList(name string, known []string) string {
	const shown = 20
	if len(known) == 0 {
		return ", nor any other"
	}
	var names []string
	for _, k := range known[:min(len(known), shown)] {
		names = append(names, fmt.Sprintf("%.60s", k))
	}
	list := " among " + strings.Join(names, ", ")
	if len(known) > shown {
		list += fmt.Sprintf(" and %d more", len(known)-shown)
	}
	return list + Suggest(name, known)
}
