package navigator

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/btexec/btexec/config"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// trees says where a navigator's trees are. A load may read it off the loop, since parameters stand still for a load.
type trees struct {
	defaults    map[string]string // by action, each a file or an ID
	first       string            // the action whose default is loaded when the node is configured
	directories []string

	main atomic.Value // the name of the tree that the executor has as its main one; a load writes it
}

func (n *navigator) findTrees() {
	stock, err := source.Locate("package://nav2_bt_navigator/behavior_trees")
	if err != nil {
		stock = "/$AMENT_PREFIX_PATH/share/nav2_bt_navigator/behavior_trees" // for the error, should one of its trees be needed
	}
	t := &n.trees
	t.defaults, t.first, t.directories = map[string]string{}, n.texts("navigators")[0], n.texts("bt_search_directories")
	if len(t.directories) == 0 {
		t.directories = []string{stock}
	}
	for action, parameter := range defaultTreeParams {
		if n.serves(action) {
			t.defaults[action] = cmp.Or(n.text(parameter), filepath.Join(stock, action+"_w_replanning_and_recovery.xml"))
		}
	}
}

// byID marks an ID in what choose gives, which the executor then takes for a file and passes to load.
const byID = "/id:"

// choose is navigator_tree(action, behavior_tree), which gives serve.tree. It reads no file, since it runs on the loop.
func (t *trees) choose(args []script.Value) (script.Value, error) {
	name := cmp.Or(args[1].Text(), t.defaults[args[0].Text()])
	if name == t.defaults[t.first] && name == t.main.Load() {
		return script.String(""), nil
	}
	if isID(name) {
		return script.String(byID + name), nil
	}
	path, err := filepath.Abs(name)
	return script.String(path), err
}

func isID(name string) bool { return !strings.Contains(name, "/") && filepath.Ext(name) != ".xml" }

// load is the executor's Options.Load. Nav2's leaves are there, unless the user's files declare the same tags.
func (t *trees) load(catalog *leaves.Catalog, s executor.Source) (*executor.Program, error) {
	if len(s.LeavesFiles) > 0 {
		if err := executor.LoadLeaves(catalog, s.LeavesFiles); err != nil {
			return nil, err
		}
	}
	declarations, err := config.Nav2.ReadFile("leaves/nav2.yaml")
	if err == nil {
		err = catalog.LoadDefaults("config/leaves/nav2.yaml", declarations)
	}
	if err != nil {
		return nil, err
	}
	if s.TreeFile != "" {
		return t.build(catalog, strings.TrimPrefix(s.TreeFile, byID))
	}
	// As in Nav2, a fault in either default tree keeps the node from starting.
	for action, name := range t.defaults {
		if action == t.first {
			continue
		}
		if _, _, err := t.read(catalog, name); err != nil {
			return nil, err
		}
	}
	program, err := t.build(catalog, t.defaults[t.first])
	if err == nil {
		t.main.Store(t.defaults[t.first])
	}
	return program, err
}

func (t *trees) build(catalog *leaves.Catalog, name string) (*executor.Program, error) {
	definition, id, err := t.read(catalog, name)
	if err != nil {
		return nil, err
	}
	program, err := executor.NewProgram(catalog, definition, id)
	if err == nil && program.Name == "MainTree" { // which most of Nav2's trees are called
		program.Name = strings.TrimSuffix(filepath.Base(name), ".xml")
	}
	return program, err
}

// read loads a file, or that which has the tree with an ID. It returns the ID of the tree to run, if it knows one.
func (t *trees) read(catalog *leaves.Catalog, name string) (_ *btxml.Definition, id string, err error) {
	path, options := name, btxml.Options{Nodes: catalog.Nodes}
	if isID(name) {
		found := t.search(name)
		if found == nil {
			return nil, "", fmt.Errorf("no tree in %s has the ID %s", strings.Join(t.directories, " or "), name)
		}
		path, id = found.path, name
	}
	main := outlineOf(path)
	includes := t.includesFor(main)
	end := strings.LastIndex(main.text, "</root>")
	var definition *btxml.Definition
	if includes == "" || end < 0 {
		definition, err = btxml.Load(path, options)
		return definition, id, err
	}
	if len(main.trees) == 1 {
		id = main.trees[0]
	}
	definition, err = btxml.Parse(path, main.text[:end]+includes+main.text[end:], options)
	return definition, id, err
}

// includesFor returns <include> elements for the files in the search directories that have the subtrees which a file lacks.
func (t *trees) includesFor(main outline) (includes string) {
	if main.includes {
		return "" // it says itself where its subtrees are
	}
	known, wanted := main.trees, main.subtrees
	for i := 0; i < len(wanted); i++ {
		if slices.Contains(known, wanted[i]) {
			continue
		}
		if other := t.search(wanted[i]); other != nil {
			includes += `<include path="` + html.EscapeString(other.path) + `"/>`
			known, wanted = append(known, other.trees...), append(wanted, other.subtrees...)
		}
	}
	return includes
}

// search returns the first file in the search directories that has a tree, or nil.
func (t *trees) search(id string) *outline {
	for _, directory := range t.directories {
		directory, _ = filepath.Abs(directory)
		entries, _ := os.ReadDir(directory) // the caller names the directories in which nothing was found
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".xml" {
				continue
			}
			if found := outlineOf(filepath.Join(directory, entry.Name())); slices.Contains(found.trees, id) {
				return &found
			}
		}
	}
	return nil
}

// An outline is the IDs that a file defines and calls, as far as it can be read. Its faults are for the loader to report.
type outline struct {
	path, text      string
	trees, subtrees []string
	includes        bool
}

func outlineOf(path string) outline {
	text, _ := source.ReadFile(path)
	o := outline{path: path, text: string(text)}
	decoder := xml.NewDecoder(strings.NewReader(o.text))
	decoder.Strict = false // scripts have bare ampersands
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return o
		}
		element, _ := token.(xml.StartElement)
		o.includes = o.includes || element.Name.Local == "include"
		for _, attribute := range element.Attr {
			switch {
			case attribute.Name.Local != "ID":
			case element.Name.Local == "BehaviorTree":
				o.trees = append(o.trees, attribute.Value)
			case element.Name.Local == "SubTree":
				o.subtrees = append(o.subtrees, attribute.Value)
			}
		}
	}
}
