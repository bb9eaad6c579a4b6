package btxml

import (
	"iter"

	"github.com/btexec/btexec/pkg/bt"
)

// An element is an XML element followed by all its descendants, in the order of the file.
type element []tag

// A tag is what one element says about itself.
type tag struct {
	name     string
	attrs    []bt.Attr
	line     int32
	size     int32 // of the element: this tag and its descendants
	children int32
	textLine int32 // where the first text directly inside it is; 0 if it has none
}

func (e element) name() string { return e[0].name }

// attr returns an attribute's value, and "" if it is absent.
func (e element) attr(name string) string {
	for _, a := range e[0].attrs {
		if a.Name == name {
			return a.Value
		}
	}
	return ""
}

func (e element) children() iter.Seq[element] {
	return func(yield func(element) bool) {
		for rest := e[1:]; len(rest) > 0; rest = rest[rest[0].size:] {
			if !yield(rest[:rest[0].size]) {
				return
			}
		}
	}
}
