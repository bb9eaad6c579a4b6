package executor

import (
	"path/filepath"
	"strings"

	"github.com/btexec/btexec/config"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/source"
)

// LoadFiles is the default Options.Load. With no tree file it returns no Program.
func LoadFiles(catalog *leaves.Catalog, s Source) (*Program, error) {
	var errs source.Errors
	errs.Add(source.Pos{}, LoadLeaves(catalog, s.LeavesFiles))
	if s.TreeFile == "" {
		return nil, errs.Err()
	}
	definition, err := btxml.Load(s.TreeFile, btxml.Options{Nodes: catalog.Nodes, Incomplete: len(errs) > 0})
	if errs.Add(source.Pos{File: s.TreeFile}, err); len(errs) > 0 {
		return nil, errs
	}
	_, noMain := definition.Main("")
	guessed := noMain != nil && s.AnyMain && s.MainTree == "" && len(definition.Trees()) > 1
	if guessed {
		s.MainTree = definition.Trees()[0]
	}
	program, err := NewProgram(catalog, definition, s.MainTree)
	if err != nil {
		return nil, err
	}
	program.file, program.guessed = s.TreeFile, guessed
	if program.Name == "MainTree" { // which says nothing, and is also the ID of a bare node
		program.Name = strings.TrimSuffix(filepath.Base(s.TreeFile), filepath.Ext(s.TreeFile))
	}
	return program, nil
}

// NewProgram builds a tree of a definition that was read with the catalog's Nodes.
func NewProgram(catalog *leaves.Catalog, definition *btxml.Definition, mainTree string) (*Program, error) {
	id, err := definition.Main(mainTree)
	if err != nil {
		return nil, err
	}
	tree, err := definition.Build(id)
	if err != nil {
		return nil, err
	}
	return &Program{Tree: tree, Catalog: catalog, Definition: definition, Name: id, id: id, mentioned: mentionedEntries(tree)}, nil
}

// LoadLeaves adds the leaves of each file to a catalog, or with no files the shipped ones.
func LoadLeaves(catalog *leaves.Catalog, files []string) error {
	if len(files) == 0 {
		return catalog.LoadDefaults(config.LeavesFile, config.Leaves)
	}
	var errs source.Errors
	files, err := source.YAMLFiles(files)
	errs.Add(source.Pos{}, err)
	for _, file := range files {
		errs.Add(source.Pos{File: file}, catalog.Load(file))
	}
	return errs.Err()
}
