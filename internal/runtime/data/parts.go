package data

import (
	"bytes"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/script"
)

// The YAML parser holds some 200 bytes for each value until a document ends. So a long file is cut
// between the rows of its tables, and each part is parsed as a document of its own.
//
// Cutting goes by indentation alone. A cut that falls inside quotes or brackets leaves a part that
// does not parse, and the file is then read whole, as it is to report any fault.

// partSize is the length from which a part ends at the next row.
const partSize = 32 << 10

// A part is some lines of a file.
type part struct {
	header []byte // the line of the top-level key whose table it continues, if it does
	lines  []byte
}

// cut returns the parts of a file, or nil if they might not mean what the whole does.
func cut(text []byte, size int) (parts []part) {
	mayHaveAliases := bytes.ContainsRune(text, '&') && bytes.ContainsRune(text, '*')
	if mayHaveAliases || bytes.Contains(text, []byte("<<")) {
		return nil
	}
	var rows rowFinder
	var header []byte
	start, end := 0, 0
	for line := range bytes.Lines(text) {
		marksDocument := bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))
		if marksDocument && rows.begun {
			return nil
		}
		if !marksDocument && rows.startsRow(line) && end-start >= size {
			parts = append(parts, part{header, text[start:end]})
			header, start = rows.header, end
		}
		end += len(line)
	}
	return append(parts, part{header, text[start:]})
}

// A rowFinder finds the lines that start an item or a field of a top-level entry.
type rowFinder struct {
	begun  bool   // it has seen more than comments
	header []byte // the last top-level line, if that is a key alone
	indent int    // of the rows under it; -1 before the first
	dashes bool   // those are the items of a list
}

func (r *rowFinder) startsRow(line []byte) bool {
	content := bytes.TrimSpace(line)
	if len(content) == 0 || content[0] == '#' {
		return false
	}
	r.begun = true
	indent := len(line) - len(bytes.TrimLeft(line, " "))
	dash := content[0] == '-' && (len(content) == 1 || content[1] == ' ')
	switch {
	case indent == 0 && !dash:
		r.header, r.indent = nil, -1
		if key, _, _ := bytes.Cut(content, []byte(" #")); bytes.HasSuffix(bytes.TrimSpace(key), []byte(":")) {
			r.header = line
		}
		return false
	case r.header == nil:
		return false
	case indent <= r.indent || r.indent < 0:
		if strings.ContainsRune("{[!&?:", rune(content[0])) { // it may not be a plain row
			r.header = nil
			return false
		}
	}
	if r.indent < 0 {
		r.indent, r.dashes = indent, dash
		return false
	}
	return indent == r.indent && dash == r.dashes
}

// A table is a top-level entry, in the pieces that the parts of a file give.
type table struct {
	key    string
	pieces []script.Value
}

// parseParts returns the entries of a file in parts, or nil if it must be read whole.
func parseParts(parts []part) Entries {
	var tables []table
	for _, p := range parts {
		found, err := parsePart(slices.Concat(p.header, p.lines))
		if err != nil || len(found) == 0 {
			return nil
		}
		if p.header != nil {
			last := &tables[len(tables)-1]
			if last.key != found[0].key {
				return nil
			}
			last.pieces, found = append(last.pieces, found[0].pieces...), found[1:]
		}
		tables = append(tables, found...)
	}
	entries := Entries{}
	for _, t := range tables {
		value, ok := join(t.pieces)
		if _, repeated := entries[t.key]; repeated || !ok {
			return nil
		}
		entries[t.key] = value
	}
	return entries
}

// join makes one list of several, or one record of several that share no field.
func join(pieces []script.Value) (script.Value, bool) {
	kind := pieces[0].Kind()
	if len(pieces) == 1 {
		return pieces[0], true
	}
	var items []script.Value
	var fields []string
	for _, piece := range pieces {
		if piece.Kind() != kind || kind < script.KindList {
			return script.Value{}, false
		}
		items = append(items, piece.Items()...)
		if kind == script.KindRecord {
			fields = append(fields, piece.Shape().Fields...)
		}
	}
	if kind == script.KindList {
		return script.List(items...), true
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(fields)))
	return script.Record(&script.Shape{Fields: fields}, items...), len(distinct) == len(fields)
}
