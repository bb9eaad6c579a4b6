package source

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML, and rcl's parser, take a question mark inside text in brackets, as in [b?c]. Ours ends the
// text there, and then fails. So such marks are hidden from it behind a private character.
const hiddenMark = "\U000F003F"

// The patterns of the marks to hide. A parameter file has no scripts, so there it may follow a space too.
// Elsewhere [a ? b : c] must stay an error, or it would be read as a mapping.
const (
	marksInWords = `[^\s,\[{?]\?+`
	marksInText  = marksInWords + `|[^\s,\[{:?-] +\?+`
)

// decodeAroundMarks is decodeDocuments with the question marks that match a pattern taken as text.
func decodeAroundMarks(text []byte, pattern string) ([]*yaml.Node, error) {
	hidden := regexp.MustCompile(pattern).ReplaceAllFunc(text, func(match []byte) []byte {
		return bytes.ReplaceAll(match, []byte("?"), []byte(hiddenMark))
	})
	documents, err := decodeDocuments(hidden)
	showMarks(documents)
	return documents, err
}

func showMarks(nodes []*yaml.Node) {
	for _, n := range nodes {
		n.Value = strings.ReplaceAll(n.Value, hiddenMark, "?")
		showMarks(n.Content)
	}
}
