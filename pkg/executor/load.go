package executor

import (
	"errors"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
)

// Source is the parameters that say which tree to run.
type Source struct {
	TreeFile    string
	LeavesFiles []string
	MainTree    string
}

// A Program is a tree that is ready to run.
type Program struct {
	Tree    *bt.Tree
	Catalog *leaves.Catalog // that Tree was built from
	Name    string          // the main tree's ID, or else its file's name

	Definition *btxml.Definition // nil for a tree that was built in Go
}

// source returns the parameters as they are, or as a batch would make them.
func (e *Executor) source(batch []ros.Setting) Source {
	get := func(name string) any {
		for _, s := range slices.Backward(batch) {
			if s.Name == name {
				return s.Value
			}
		}
		return e.node.Params().Get(name)
	}
	return Source{
		TreeFile: get("tree_file").(string), MainTree: get("main_tree").(string),
		// `ros2 launch` cannot pass an empty list, only a list of one empty text.
		LeavesFiles: slices.DeleteFunc(slices.Clone(get("leaves_files").([]string)), func(f string) bool { return f == "" }),
	}
}

// load builds a tree without touching the running one. It is nil if there is none to load.
func (e *Executor) load(source Source, blackboard []ros.Setting) (*Program, error) {
	catalog, err := NewCatalog(e.options.Types, e.options.Extensions)
	if err != nil {
		return nil, err
	}
	program, err := e.options.Load(catalog, source)
	if program == nil || err != nil {
		return nil, err
	}
	for _, s := range blackboard {
		if _, err := entryValue(program, s.Name, s.Value); err != nil {
			return nil, s.Pos.Errorf("parameter %s.%s: %v", blackboardPrefix, s.Name, err)
		}
	}
	return program, nil
}

func (e *Executor) configure() error {
	program, err := e.load(e.source(nil), e.blackboard)
	if err == nil {
		e.configured = true
		e.install(program)
	}
	return err
}

// stage loads the tree that a change of parameters asks for, so that a bad one refuses the change.
func (e *Executor) stage(batch []ros.Setting) (err error) {
	e.staged = nil
	old, next := e.source(nil), e.source(batch)
	if old.TreeFile == next.TreeFile && old.MainTree == next.MainTree && slices.Equal(old.LeavesFiles, next.LeavesFiles) {
		return nil
	}
	if next.TreeFile == "" && e.program != nil {
		return errors.New("tree_file cannot be empty; call ~/stop to stop the tree")
	}
	blackboard := slices.Clone(e.blackboard)
	for _, s := range batch {
		if key, ok := strings.CutPrefix(s.Name, blackboardPrefix+"."); ok {
			blackboard = slices.DeleteFunc(blackboard, func(b ros.Setting) bool { return b.Name == key })
			blackboard = append(blackboard, ros.Setting{Name: key, Value: s.Value})
		}
	}
	e.staged, err = e.load(next, blackboard)
	return err
}

// Reload reads the files again. If they are faulty it returns why, and the old tree runs on.
// Otherwise it calls done as Stop does.
func (e *Executor) Reload(done func(error)) error {
	if !e.configured || e.exit.begun {
		return errors.New("the node is not configured")
	}
	program, err := e.load(e.source(nil), e.blackboard)
	if err != nil {
		return err
	}
	if program == nil {
		return errors.New("there is no tree to reload; set the parameter tree_file")
	}
	e.replace(program, done)
	return nil
}

// replace stops the old tree and puts a new one in its place, which starts once the old one's goals
// have ended, if the old one was running or autostart says so.
func (e *Executor) replace(program *Program, done func(error)) {
	was := e.state
	e.Stop("the tree was replaced", done)
	e.install(program)
	switch {
	case e.directed:
	case was == Running || was == Waiting:
		e.warn(e.Start())
	case was == Paused:
		e.enter(Paused)
	default:
		e.autostart()
	}
}

func (e *Executor) install(program *Program) {
	for g := range e.goals.Goals() {
		g.Leaf = NoNode
	}
	if e.binding != nil {
		e.binding.Close()
	}
	e.program, e.binding, e.serversUntil, e.decider, e.status.changed = program, nil, 0, nil, true
	e.diagnostics.slowest = nil
	if program != nil {
		tree := program.Tree
		for _, s := range e.blackboard {
			e.writeEntry(s)
		}
		tree.Record(nil)
		e.timeLeaves, e.timed = tree.Len() <= smallTree, false
		e.binding = program.Catalog.Bind(tree, e.node, e.goals)
	}
	for _, h := range e.hooks {
		if h.Loaded != nil {
			h.Loaded(e.Tree())
		}
	}
	e.advise()
}

// advise logs what `btexec check` would say of the tree.
func (e *Executor) advise() {
	if e.program == nil || e.program.Definition == nil {
		return
	}
	for _, finding := range e.program.Definition.Advice(e.program.Tree) {
		if finding.Severity == btxml.Note {
			e.log.Info(finding.String())
		} else {
			e.log.Warn(finding.String())
		}
	}
}
