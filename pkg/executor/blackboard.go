package executor

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

const blackboardPrefix = "blackboard"

// declareBlackboard makes each root entry a parameter. What is set from outside is remembered, and
// given to every tree that is loaded later.
func (e *Executor) declareBlackboard() error {
	return e.node.Params().DeclareGroup(ros.ParamGroup{
		Prefix: blackboardPrefix, Description: "An entry of the tree's root blackboard.",
		Keys: e.blackboardKeys, Get: e.getEntry, Set: e.setEntry,
		Check: func(key string, value any) error {
			_, err := entryValue(e.program, key, value)
			return err
		},
	})
}

func (e *Executor) blackboardKeys() []string {
	keys := entryKeys(e.Tree())
	for _, s := range e.blackboard {
		keys = append(keys, s.Name)
	}
	return keys
}

func entryKeys(tree *bt.Tree) (keys []string) {
	if tree != nil {
		for _, entry := range tree.Blackboard().Entries() {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

func (e *Executor) settingOf(key string) int {
	return slices.IndexFunc(e.blackboard, func(s ros.Setting) bool { return s.Name == key })
}

func (e *Executor) getEntry(key string) any {
	var given any
	if i := e.settingOf(key); i >= 0 {
		given = e.blackboard[i].Value
	}
	if e.program == nil {
		return given
	}
	// A script has no truth values, so only what was given can tell true from 1.
	value := e.program.Tree.Blackboard().Get(key)
	if value.Equal(ros.ValueOfParam(given)) {
		return given
	}
	return ros.ParamOfValue(value)
}

func (e *Executor) setEntry(key string, value any) {
	s := ros.Setting{Name: key, Value: value}
	if i := e.settingOf(key); i >= 0 {
		e.blackboard[i] = s
	} else {
		given, _ := e.node.Params().Given(blackboardPrefix + "." + key)
		s.Pos = given.Pos
		e.blackboard = append(e.blackboard, s)
	}
	if e.program != nil && e.staged == nil {
		e.writeEntry(s)
	}
}

// writeEntry writes a setting that entryValue has accepted for the loaded tree.
func (e *Executor) writeEntry(s ros.Setting) {
	tree := e.program.Tree
	if known := entryKeys(tree); !slices.Contains(known, s.Name) {
		e.log.Warn(fmt.Sprintf("no node of %s mentions {%s}%s", e.program.Name, s.Name, source.Suggest(s.Name, known)))
	}
	v, _ := entryValue(e.program, s.Name, s.Value)
	tree.Blackboard().Set(s.Name, v)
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
	switch old := tree.Blackboard().Get(key); {
	case old.IsNumber() && !v.IsNumber():
		return v, fmt.Errorf("it holds a number, and %q is not one", v.String())
	case old.Kind() == script.KindFloat:
		v = script.Float(v.Float())
	case old.Kind() == script.KindInt && v.Float() == float64(v.Int()):
		v = script.Int(v.Int())
	}
	for n := range tree.Nodes() {
		for _, port := range n.Ports() {
			entry, info := port.Entry(), port.Info()
			if entry == nil || entry.Key != key || entry.Board != tree.Blackboard() || info.Direction == bt.Out {
				continue
			}
			err := program.Catalog.CheckValue(n, info, v)
			if numeric := info.Type == bt.TypeFloat || info.Type == bt.TypeInt; numeric && (truth || !v.IsNumber()) {
				err = fmt.Errorf("%q is not a number", fmt.Sprint(value))
			}
			if err != nil {
				return v, fmt.Errorf("%w, for port %s of %s at %s", err, info.Name, n.Name(), n.Pos())
			}
		}
	}
	return v, nil
}
