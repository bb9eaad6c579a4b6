// Package data reads data files: YAML whose top-level keys become entries of the root blackboard.
// docs/data.md describes them.
package data

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// Entries are the first values of root entries, by key.
type Entries map[string]script.Value

// Load reads files, and the files in directories. Of two that give one key, the later wins.
// Its error is a source.Errors with every fault found.
func Load(paths []string) (Entries, error) {
	var errs source.Errors
	files, err := source.YAMLFiles(paths)
	errs.Add(source.Pos{}, err)
	entries := Entries{}
	for _, file := range files {
		errs.Add(source.Pos{File: file}, entries.read(file))
	}
	return entries, errs.Err()
}

func (e Entries) read(file string) error {
	text, err := source.ReadDataText(file)
	if err != nil {
		return err
	}
	if parts := cut(text, partSize); len(parts) > 1 {
		if entries := parseParts(parts); entries != nil {
			maps.Copy(e, entries)
			return nil
		}
	}
	top, err := source.ReadData(file)
	if err != nil {
		return err
	}
	tables, err := tablesOf(file, top)
	for _, t := range tables {
		e[t.key] = t.pieces[0]
	}
	return err
}

func parsePart(text []byte) ([]table, error) {
	top, err := source.ParseYAML("", text)
	if err != nil {
		return nil, err
	}
	return tablesOf("", top)
}

// tablesOf returns the entries of a document in order, each in one piece.
func tablesOf(file string, top *yaml.Node) (tables []table, err error) {
	w := &source.Walker{File: file}
	for key, node := range w.Entries(top) {
		value := script.FromYAML(node)
		switch {
		case value.Kind() == script.KindNone:
			w.Errorf(key, `%.60s has no value; write [], {} or "" for an empty one`, key.Value)
		case value.Get("ros__parameters").Kind() != script.KindNone:
			w.Errorf(key, "this is a parameter file; give it with --params-file")
		}
		checkSlips(w, node)
		tables = append(tables, table{key.Value, []script.Value{value}})
	}
	return tables, w.Err()
}

// checkSlips refuses what YAML reads without complaint, but as nobody means it.
func checkSlips(w *source.Walker, node *yaml.Node) {
	for i, child := range node.Content {
		isBlank := source.IsNull(child) && child.Value == ""
		switch {
		case isBlank && node.Kind == yaml.SequenceNode:
			w.Errorf(child, "the list has an item with no value")
		case isBlank && i%2 == 1 && node.Style&yaml.FlowStyle != 0:
			key := node.Content[i-1]
			w.Errorf(key, "%.60q is a key with no value; put a space after each colon, write decimals with a point, and quote text that has a comma", key.Value)
		}
		checkSlips(w, child)
	}
}

// Fill writes the entries to a blackboard.
func (e Entries) Fill(board *bt.Blackboard) {
	for _, key := range slices.Sorted(maps.Keys(e)) {
		board.Set(key, e[key])
	}
}

// Override gives an entry the value of a parameter. See Replace for a key with dots.
func (e Entries) Override(key string, value script.Value) {
	e[key] = value
	root, _, _ := strings.Cut(key, ".")
	if replaced, ok := Replace(e[root], key, value); ok {
		e[root] = replaced
	}
}

// Replace serves a parameter such as blackboard.limits.speed. Given the entry limits, it returns
// that record with a new value for speed, and whether there is such a field.
func Replace(record script.Value, key string, value script.Value) (script.Value, bool) {
	_, path, nested := strings.Cut(key, ".")
	if !nested || record.Kind() != script.KindRecord {
		return record, false
	}
	name, _, deeper := strings.Cut(path, ".")
	i := slices.Index(record.Shape().Fields, name)
	if i < 0 {
		return record, false
	}
	fields := slices.Clone(record.Items())
	if deeper {
		var ok bool
		if value, ok = Replace(fields[i], path, value); !ok {
			return record, false
		}
	}
	fields[i] = value
	return script.Record(record.Shape(), fields...), true
}
