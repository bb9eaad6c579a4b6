package executor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/internal/runtime/data"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

const blackboardPrefix = "blackboard"

// A blackboard is the parameters blackboard.KEY: one for each root entry. What is set from outside
// is remembered, and given to every tree that is loaded later.
type blackboard struct {
	node      *ros.Node
	program   *Program
	given     []ros.Setting // named by key alone
	loans     []loan        // of a Director
	manyTrees bool          // runs choose their trees, so an entry may be meant for another

	// unfit says, by key, why a remembered value was not given to the loaded tree. No run starts
	// until each has been set anew: refusing the tree instead would leave no order in which to
	// change both a tree and the type of an entry.
	unfit []ros.Setting
}

func (b *blackboard) declare(node *ros.Node) error {
	b.node = node
	return node.Params().DeclareGroup(ros.ParamGroup{
		Prefix: blackboardPrefix, Description: "An entry of the tree's root blackboard.",
		Keys: b.keys, Get: b.get, Set: b.remember,
	})
}

// entriesIn returns a batch's blackboard settings, named by key alone.
func entriesIn(batch []ros.Setting) (entries []ros.Setting) {
	for _, s := range batch {
		if key, ok := strings.CutPrefix(s.Name, blackboardPrefix+"."); ok {
			entries = append(entries, ros.Setting{Name: key, Value: s.Value})
		}
	}
	return entries
}

func (b *blackboard) keys() []string {
	keys := b.treeKeys()
	for _, s := range b.given {
		keys = append(keys, s.Name)
	}
	return keys
}

func (b *blackboard) treeKeys() (keys []string) {
	if b.program != nil {
		for _, entry := range b.program.Tree.Blackboard().Entries() {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

func named(key string) func(ros.Setting) bool {
	return func(s ros.Setting) bool { return s.Name == key }
}

func (b *blackboard) get(key string) any {
	var given any
	if i := slices.IndexFunc(b.given, named(key)); i >= 0 {
		given = b.given[i].Value
	}
	if b.program == nil || slices.ContainsFunc(b.unfit, named(key)) {
		return given
	}
	// A script has no truth values, so only what was given can tell true from 1.
	value := b.program.Tree.Blackboard().Get(key)
	if value.Equal(ros.ValueOfParam(given)) {
		return given
	}
	return ros.ParamOfValue(value)
}

func (b *blackboard) remember(key string, value any) {
	s := ros.Setting{Name: key, Value: value}
	if i := slices.IndexFunc(b.given, named(key)); i >= 0 {
		b.given[i] = s
		return
	}
	atStart, _ := b.node.Params().Given(blackboardPrefix + "." + key)
	s.Pos = atStart.Pos
	b.given = append(b.given, s)
}

// fill gives the remembered values to a newly loaded program, which may be nil.
func (b *blackboard) fill(program *Program) {
	b.program, b.unfit, b.loans = program, nil, nil
	b.write(b.given)
}

func (b *blackboard) write(entries []ros.Setting) {
	if b.program == nil {
		return
	}
	for _, s := range entries {
		b.unfit = slices.DeleteFunc(b.unfit, named(s.Name))
		b.loans = slices.DeleteFunc(b.loans, func(l loan) bool { return l.key == s.Name })
		value, err := entryValue(b.program, s.Name, s.Value)
		if err != nil {
			why := fmt.Sprintf("parameter %s.%s does not fit %s and must be set anew: %v", blackboardPrefix, s.Name, b.program.Name, err)
			b.unfit = append(b.unfit, ros.Setting{Name: s.Name, Value: why})
			b.node.Log().Warn(why)
			continue
		}
		board := b.program.Tree.Blackboard()
		root, _, _ := strings.Cut(s.Name, ".")
		if record, isField := data.Replace(board.Get(root), s.Name, value); isField {
			board.Set(root, record)
		} else if board.Find(s.Name) == nil && !b.manyTrees {
			b.node.Log().Warn(fmt.Sprintf("no node of %s mentions {%s}%s", b.program.Name, s.Name, source.Suggest(s.Name, b.treeKeys())))
		}
		board.Set(s.Name, value)
	}
}

// misfits says which values must be set anew before a run can start.
func (b *blackboard) misfits() (reasons []string) {
	for _, s := range b.unfit {
		reasons = append(reasons, s.Value.(string))
	}
	return reasons
}

// checkEntries returns why a program, which may be nil, cannot take one of some entries.
func checkEntries(program *Program, entries []ros.Setting) error {
	for _, s := range entries {
		if _, err := entryValue(program, s.Name, s.Value); err != nil {
			return s.Pos.Errorf("parameter %s.%s: %v", blackboardPrefix, s.Name, err)
		}
	}
	return nil
}

// CheckEntry returns why a port that reads a root entry cannot take a value, or nil.
func (p *Program) CheckEntry(key string, value script.Value) error {
	return p.checkPorts(key, func(port *bt.Port) error { return port.Check(value) })
}

// checkPorts tries each port that reads a root entry.
func (p *Program) checkPorts(key string, check func(*bt.Port) error) error {
	for n := range p.Tree.Nodes() {
		for _, port := range n.Ports() {
			entry, info := port.Entry(), port.Info()
			if entry == nil || entry.Key != key || entry.Board != p.Tree.Blackboard() || info.Direction == bt.Out {
				continue
			}
			if err := check(port); err != nil {
				return fmt.Errorf("%w, for port %s of %s at %s", err, info.Name, n.Name(), n.Pos())
			}
		}
	}
	return nil
}

// entryValue converts a parameter's value for an entry, or says why the entry's present value or
// the ports that read it rule it out.
func entryValue(program *Program, key string, value any) (script.Value, error) {
	v := ros.ValueOfParam(value)
	if program == nil {
		return v, nil
	}
	tree := program.Tree
	_, truth := value.(bool)
	old := tree.Blackboard().Get(key)
	_, isLiteral := old.Spelling() // as in a data file, which states no types
	switch {
	case isLiteral && !v.IsNumber():
	case old.IsNumber() && !v.IsNumber():
		return v, fmt.Errorf("it holds a number, and %q is not one", v.String())
	case old.Kind() == script.KindFloat:
		v = script.Float(v.Float())
	case old.Kind() == script.KindInt && v.Float() == float64(v.Int()):
		v = script.Int(v.Int())
	}
	return v, program.checkPorts(key, func(port *bt.Port) error {
		numeric := port.Info().Type == bt.TypeFloat || port.Info().Type == bt.TypeInt
		if numeric && (truth || !v.IsNumber() && !constants.MayBeName(v.Text())) {
			return fmt.Errorf("%q is not a number", fmt.Sprint(value))
		}
		return port.Check(v)
	})
}
