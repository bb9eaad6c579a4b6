package executor

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// ChoosesTrees says that runs will name their trees, so that tree_file need not have a main one.
func (d *Director) ChoosesTrees() { d.choosesTrees, d.executor.blackboard.manyTrees = true, true }

// Load finds the tree with a name: an ID in tree_file, another file, or "" for the main tree. It
// touches nothing that is running, and calls loaded, now or from a later turn, in the order of its
// calls. Only from there may the program be given to Switch.
func (d *Director) Load(name string, loaded func(*Program, error)) { d.load(name, false, loaded) }

// Reread is Load, but reads the tree's files again even if it is the loaded one.
func (d *Director) Reread(name string, loaded func(*Program, error)) { d.load(name, true, loaded) }

func (d *Director) load(name string, reread bool, loaded func(*Program, error)) {
	e := d.executor
	err := e.node.Params().Hold(func(release func()) {
		finish := func(program *Program, err error) {
			loaded(program, err)
			release()
		}
		switch library := e.library; {
		case !e.configured:
			finish(nil, errors.New("the node is not configured"))
		case library == nil && !isFileName(name):
			finish(nil, errors.New("no tree is loaded"))
		case name == "" && library.guessed:
			finish(nil, errors.New("the goal names no tree, and there is no main one; there are "+strings.Join(library.Definition.Trees(), ", ")))
		case !reread && library != nil && (name == "" || name == library.id):
			finish(library, nil)
		case !reread && e.program != nil && name == e.program.chosenAs:
			finish(e.program, nil)
		default:
			l := d.newLoading(name)
			if reread {
				l.library = nil
			}
			e.node.Background(l.work, func() {
				if l.program != nil {
					l.program.chosenAs = name
				}
				finish(l.program, l.err)
			})
		}
	})
	if err != nil {
		loaded(nil, err)
	}
}

func isFileName(name string) bool {
	return strings.Contains(name, "/") || strings.EqualFold(filepath.Ext(name), ".xml")
}

// newLoading prepares to build a tree of tree_file as that was last read, or to read another file.
func (d *Director) newLoading(name string) *loading {
	e, l := d.executor, d.executor.newLoading(nil)
	if name == "" {
		return l
	}
	if library := e.library; library != nil && library.Definition != nil {
		if slices.Contains(library.Definition.Trees(), name) || !isFileName(name) {
			l.library, l.source.MainTree = library, name
			return l
		}
		name = source.Beside(library.file, name)
	}
	l.source.TreeFile, l.source.MainTree, l.source.AnyMain = name, "", false
	return l
}

// Switch makes a program from Load the loaded one, while there is no run. The root entries go along.
func (d *Director) Switch(program *Program) {
	e := d.executor
	e.afterCleanUps(func() {
		old := e.program
		if program == old {
			return
		}
		if old != nil {
			program.Tree.Restore(program.asLoaded)
		}
		e.takeOver(program, old)
		e.runtime.Rewind()
	})
}

func copyEntries(to, from *bt.Blackboard) {
	for _, entry := range from.Entries() {
		if value := entry.Get(); value.Kind() != script.KindNone {
			to.Set(entry.Key, value)
		}
	}
}

// Ports returns the ports of the program's tree, and whether a TreeNodesModel declares them. If
// none does, the inputs are the root entries that the tree only reads, and the outputs those that
// it writes.
func (p *Program) Ports() (ports []bt.PortInfo, declared bool) {
	if p.Definition != nil {
		if ports = p.Definition.ModelledPorts(p.id); ports != nil {
			return ports, true
		}
	}
	for _, entry := range p.mentioned {
		port := bt.PortInfo{Name: entry.Key}
		if entry.Writer != nil {
			port.Direction = bt.Out
		}
		ports = append(ports, port)
	}
	return ports, false
}

// mentionedEntries returns the root entries that the nodes of a new tree read or write.
func mentionedEntries(tree *bt.Tree) []*bt.Entry {
	return slices.DeleteFunc(slices.Clone(tree.Blackboard().Entries()), func(entry *bt.Entry) bool {
		return entry.Reader == nil && entry.Writer == nil || strings.HasPrefix(entry.Key, "_")
	})
}

// A treeListing is one tree in the answer of ~/list_trees.
type treeListing struct {
	Inputs  []string `yaml:"inputs,flow"`
	Outputs []string `yaml:"outputs,flow"`
	Error   string   `yaml:"error,omitempty"`
}

// listTrees describes the trees of tree_file. It builds each, in the background, to learn its ports.
func (e *Executor) listTrees(done func(map[string]treeListing, error)) {
	err := e.node.Params().Hold(func(release func()) {
		library := e.library
		if library == nil || library.Definition == nil {
			done(nil, errors.New("no tree file is loaded; set the parameter tree_file"))
			release()
			return
		}
		trees := map[string]treeListing{}
		e.node.Background(func(onLoop func(func())) {
			*library.onLoop = onLoop
			for _, id := range library.Definition.Trees() {
				trees[id] = describeTree(library, id)
			}
		}, func() {
			done(trees, nil)
			release()
		})
	})
	if err != nil {
		done(nil, err)
	}
}

func describeTree(library *Program, id string) (listing treeListing) {
	program, err := NewProgram(library.Catalog, library.Definition, id)
	if err != nil {
		return treeListing{Error: err.Error()}
	}
	ports, _ := program.Ports()
	for _, port := range ports {
		if port.Direction != bt.Out {
			listing.Inputs = append(listing.Inputs, port.Name)
		}
		if port.Direction != bt.In {
			listing.Outputs = append(listing.Outputs, port.Name)
		}
	}
	return listing
}
