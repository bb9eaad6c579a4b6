// Package leaves turns leaf declarations into tree nodes that are bound to topics, actions and
// services. docs/leaves.md describes the file.
//
// Loading, which needs no ROS:
//
//	catalog.go      the node types and functions that a tree may use
//	declaration.go  one entry of a leaves file; ports.go, span.go and template.go read its parts
//	use.go          one use of a declaration in a tree, with its expressions bound; see also message.go
//	typecheck.go    trying those expressions on sample values
//
// Running, on the parts of internal/runtime/leaf, which keeps the promises:
//
//	runtime.go      how a use becomes a leaf
//	condition.go    topic conditions; publishers.go reads their rules
//	request.go      actions and services
//	publish.go, stream.go, wait.go, expression.go
package leaves

import (
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A Catalog holds the node types that a tree may use.
type Catalog struct {
	// Nodes has the built-in types, those registered from Go, and the declared ones.
	Nodes *bt.Registry
	// Functions are what declarations may call, beside the built-in ones. Add them before Load.
	Functions map[string]*Function
	// Types is where declarations find their interfaces.
	Types *rosmsg.Registry

	declared map[string]*declaration
}

// A Function can be called from declarations. Returning an *UnknownError makes the leaf unknown.
type Function struct {
	script.Func
	// Used, if set, is called when a tree that calls the function is about to run.
	Used func()
}

// NewCatalog returns a catalog of the built-in nodes.
func NewCatalog(types *rosmsg.Registry) *Catalog {
	return &Catalog{
		Nodes: bt.NewRegistry(), Functions: map[string]*Function{}, Types: types,
		declared: map[string]*declaration{},
	}
}

// Load adds the leaves of a file. Its error is a source.Errors with every fault found. A faulty
// leaf is still added, so that a tree can be checked in the same pass, but must not be run.
func (c *Catalog) Load(path string) error {
	text, err := source.ReadFile(path)
	if err != nil {
		return err
	}
	return c.LoadText(path, text)
}

// LoadText is Load for a file that has been read.
func (c *Catalog) LoadText(file string, text []byte) error { return c.load(file, text, false) }

// LoadDefaults is LoadText for leaves that give way to any node with the same tag.
func (c *Catalog) LoadDefaults(file string, text []byte) error { return c.load(file, text, true) }

func (c *Catalog) load(file string, text []byte, yielding bool) error {
	root, err := source.ParseYAML(file, text)
	if err != nil {
		return err
	}
	w := &source.Walker{File: file}
	for key, value := range w.Entries(root) {
		tag := key.Value
		if strings.HasPrefix(tag, ".") {
			continue // only there to be merged into others
		}
		if yielding && c.Nodes.Lookup(tag) != nil {
			continue
		}
		if first := c.declared[tag]; first != nil {
			w.Errorf(key, "%s is already declared at %s", tag, first.pos)
			continue
		}
		d := c.declare(w, key, value)
		c.declared[tag] = d
		if old := c.Nodes.Lookup(tag); old != nil && !old.Builtin() {
			c.Nodes.Replace(d.manifest())
		} else {
			w.Add(key, c.Nodes.Register(d.manifest()))
		}
	}
	return w.Err()
}

// Interface is what a declared leaf talks to.
type Interface struct {
	Kind string // topic, action, service, publish, wait_for, or "" for an expression
	Name string // as declared, so it may be a "{port}"
	Type string

	HasDefault bool // a message stands in while its topic is silent
}

// Interface describes a declared leaf, and reports whether there is one with that tag.
func (c *Catalog) Interface(tag string) (Interface, bool) {
	if d := c.declared[tag]; d != nil {
		described := d.Interface
		described.HasDefault = d.Kind == topicKind && d.body != nil
		return described, true
	}
	return Interface{}, false
}
