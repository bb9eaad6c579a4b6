package causes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// describeChange says how a node came to answer otherwise than in its tick before.
func describeChange(n *bt.Node, explain Explainer) string {
	if now, before := n.AnsweredBy(); now == "" && before != "" {
		return describeScript(n, before, before == "_while")
	}
	return describe(n, explain)
}

// describe says what a node did in the last tick.
func describe(n *bt.Node, explain Explainer) string {
	n = cmp.Or(finallyEndedBy(n), n)
	return describeAs(n, n.Last(), explain)
}

// describeAs is describe for one result of a node that may have been ticked again since.
func describeAs(n *bt.Node, result bt.Status, explain Explainer) string {
	if attr, _ := n.AnsweredBy(); attr != "" {
		return describeScript(n, attr, attr != "_while")
	}
	if message := n.FailureMessage(); message != "" && result == bt.Failure {
		return message
	}
	if words := ofFinally(n, result, explain); words != "" {
		return words
	}
	if words := explain(n, result); words != "" {
		return n.Name() + " " + words
	}
	if n.Tag() == "Timeout" && result != bt.Success { // it is RUNNING again if a retry has restarted it
		return fmt.Sprintf("%s ran out (%v ms)", n.Name(), n.Port("msec").Value())
	}
	return n.Name() + " " + verb(n, result) + inBrackets(portValues(n))
}

func verb(n *bt.Node, result bt.Status) string {
	switch m := n.Manifest(); {
	case m.Builtin() && strings.HasPrefix(m.Tag, "Switch"):
		return "chose another child"
	case m.Kind == bt.KindCondition && result.Completed():
		return fmt.Sprint("turned ", result == bt.Success)
	case result == bt.Skipped:
		return "was skipped"
	case result != bt.Running:
		return "returned " + result.String()
	case m.Kind == bt.KindControl:
		return "chose another child"
	}
	return "started"
}

func describeScript(n *bt.Node, attr string, holds bool) string {
	code, _ := n.Attr(attr)
	return fmt.Sprintf("%s of %s turned %t%s", attr, n.Name(), holds, inBrackets(scriptValues(n, code)))
}

func inBrackets(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// portValues lists what a node decides from: its scripts, and the inputs of a condition or a control.
func portValues(n *bt.Node) (parts []string) {
	kind := n.Manifest().Kind
	for _, port := range n.Ports() {
		info := port.Info()
		text, written := n.Attr(info.Name)
		key, linked := bt.Attr{Name: info.Name, Value: text}.Link()
		switch {
		case !written || info.Direction == bt.Out:
		case info.Type == bt.TypeScript:
			parts = append(parts, scriptValues(n, port.Value().Text())...)
		case linked && kind != bt.KindAction:
			parts = append(parts, key+" "+brief(port.Value()))
		case kind == bt.KindCondition:
			parts = append(parts, info.Name+" "+brief(port.Value()))
		}
	}
	return parts
}

// scriptValues returns a script, and then each entry that it reads with its value.
func scriptValues(n *bt.Node, code string) []string {
	reader := &entryReader{node: n, parts: []string{strings.TrimSpace(code)}}
	_, _ = script.Compile(code, reader) // it has compiled before, and if not, the code alone will do
	return reader.parts
}

// An entryReader is a script.Scope that notes the entries which a script reads.
type entryReader struct {
	node  *bt.Node
	parts []string
}

func (r *entryReader) Resolve(path script.Path, write bool) (*script.Var, int, error) {
	key := path[0].Field
	value := r.node.Blackboard().Get(key)
	if part := key + " " + brief(value); !write && value.Kind() != script.KindNone && !slices.Contains(r.parts, part) {
		r.parts = append(r.parts, part)
	}
	return new(script.Var), 1, nil
}

func (*entryReader) Func(string) *script.Func { return nil }

func brief(v script.Value) string { return Brief(v, false) }

// Brief formats a value for one line of a log. truth is set if an integer stands for true or false.
func Brief(v script.Value, truth bool) string {
	const longest = 80
	switch kind := v.Kind(); {
	case kind == script.KindInt && truth:
		return strconv.FormatBool(v.Int() != 0)
	case kind == script.KindFloat:
		return strconv.FormatFloat(v.Float(), 'g', 6, 64)
	case kind == script.KindString:
		return fmt.Sprintf("%.*q", longest, v.Text())
	case kind == script.KindList && len(v.Items()) > 8:
		return fmt.Sprintf("[%d items]", len(v.Items()))
	}
	return fmt.Sprintf("%.*s", longest, v.String())
}
