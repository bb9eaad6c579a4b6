package script_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/btexec/btexec/pkg/script"
)

// fields is a scope that consumes whole paths, as a leaf does to read one field of a message.
type fields struct {
	script.Vars
	offered []string
	funcs   map[string]*script.Func
}

func (s *fields) Resolve(path script.Path, _ bool) (*script.Var, int, error) {
	s.offered = append(s.offered, path.String())
	if path[0].Field == "bad" {
		return nil, 0, errRefused
	}
	return s.Var(path.String()), len(path), nil
}

func (s *fields) Func(name string) *script.Func { return s.funcs[name] }

var errRefused = errors.New("refused")

func TestAScopeIsOfferedConstantPaths(t *testing.T) {
	scope := &fields{Vars: script.Vars{}}
	scope.Var("msg.pose.x").Set(script.Float(0.5))
	scope.Var("msg.ranges[3]").Set(script.Int(10))
	scope.Var("len(msg.ranges)").Set(script.Int(100))
	scope.Var("msg.cells").Set(script.List(script.Int(0), script.Int(1000)))
	scope.Var("k").Set(script.Int(1))

	got, err := evaluate("msg.pose.x + msg.ranges[3] + len(msg.ranges) + msg.cells[k]", scope)
	if err != nil || got.Float() != 1110.5 {
		t.Errorf("got %v, %v", got, err)
	}
	if want := []string{"msg.pose.x", "msg.ranges[3]", "len(msg.ranges)", "msg.cells", "k"}; !slices.Equal(scope.offered, want) {
		t.Errorf("offered %q, want %q", scope.offered, want)
	}
	if _, err := evaluate("msg.ranges[7] > 1", scope); fmt.Sprint(err) != "msg.ranges[7] has no value" {
		t.Errorf("got %v", err)
	}
}

func TestAScopesErrorsComeOutUnchanged(t *testing.T) {
	scope := &fields{Vars: script.Vars{}, funcs: map[string]*script.Func{
		"len": {Call: func([]script.Value) (script.Value, error) { return script.Value{}, errRefused }},
	}}
	for _, text := range []string{"1 + bad.x", "bad := 1", "1 + len()"} {
		if _, err := evaluate(text, scope); !errors.Is(err, errRefused) || err.Error() != errRefused.Error() {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
