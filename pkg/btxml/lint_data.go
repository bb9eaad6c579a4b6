package btxml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/internal/lang/infer"
	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// dataFaults finds the values that will not fit where they are sent.
func (l *linter) dataFaults() {
	conditional := make([]bool, l.tree.Len()) // whether some test may keep the node from running
	for n := range l.tree.Nodes() {
		if parent := n.Parent(); parent != nil {
			conditional[n.ID()] = conditional[parent.ID()] || !runsAllChildren(parent)
		}
		if len(n.Attrs()) == 0 && len(n.Uses()) == 0 {
			continue
		}
		conditional[n.ID()] = conditional[n.ID()] || hasGuardScript(n)
		reporter := func(code, attr string) func(infer.Fault) {
			return func(fault infer.Fault) {
				certain := fault.Likelihood == infer.Always || fault.Likelihood == infer.OnGivenValues && !conditional[n.ID()]
				l.flag(n, attr, certain, code, "%s: %s", Title(n), fault.Text)
			}
		}
		for _, statement := range l.flow.scripts(n) {
			l.flow.evaluator(n, reporter("missing-key", "")).Expr(statement)
			l.unfilledStrings(n, statement)
		}
		for _, path := range n.Paths() {
			l.flow.path(n, path, reporter("missing-key", attrWith(n, path.Text)))
		}
		for _, p := range n.Ports() {
			if p.Entry() != nil && p.Info().Direction != bt.Out {
				l.checkWiring(n, p, reporter("wrong-type", p.Info().Name))
			}
		}
		l.unfilledText(n)
		l.casesThatNeverMatch(n)
	}
}

func runsAllChildren(n *bt.Node) bool {
	return advancesOn(n) == bt.Success ||
		slices.Contains([]string{"SubTree", "ForEach", "Repeat", "RetryUntilSuccessful", "Timeout", "Parallel", "Finally"}, n.Tag())
}

func attrWith(n *bt.Node, text string) string {
	for _, a := range n.Attrs() {
		if strings.Contains(a.Value, text) {
			return a.Name
		}
	}
	return ""
}

// checkWiring tries a port on each value that its entry can hold.
func (l *linter) checkWiring(n *bt.Node, p *bt.Port, report func(infer.Fault)) {
	info := p.Info()
	if info.Type == bt.TypeAny && info.Check == nil && info.TypeName == "" {
		return
	}
	var refused infer.Guess
	var cause error
	fits := false
	for _, g := range l.flow.port(n, p) {
		if !l.flow.AffordVisit(g.Value) {
			return
		}
		// Any text may turn out to be right, and a blank stands for the default.
		if g.Value.Kind() == script.KindString && (g.Origin == infer.Sample || strings.TrimSpace(g.Value.Text()) == "") {
			fits = true
			continue
		}
		err := p.Check(g.Value)
		if err != nil && (cause == nil || g.Origin > refused.Origin) {
			refused, cause = g, err
		}
		if shape := g.Value.Shape(); err == nil && shape != nil && shape.Type != "" && isOtherMessage(info.TypeName, shape.Type) {
			report(infer.Fault{Text: fmt.Sprintf("port %s takes a %s, but %s", info.Name, info.TypeName, l.describeHeld(n, p, g))})
		}
		fits = fits || err == nil
	}
	if cause == nil {
		return
	}
	fault := infer.Fault{Likelihood: infer.Always}
	if fits && refused.Origin == infer.Given {
		fault.Likelihood = infer.OnGivenValues
	} else if fits {
		fault.Likelihood = infer.Possibly
	}
	fault.Text = fmt.Sprintf("port %s cannot take its value: %s: %v%s", info.Name, l.describeHeld(n, p, refused), cause, l.partThatFits(p, refused.Value))
	report(fault)
}

func isOtherMessage(portType, valueType string) bool {
	return strings.Contains(portType, "/msg/") && portType != valueType
}

func (l *linter) describeHeld(n *bt.Node, p *bt.Port, g infer.Guess) string {
	text := fmt.Sprintf("{%s} holds %s", p.Entry().Key, infer.Describe(g))
	if writer := p.Entry().Writer; writer != nil && g.Origin != infer.Given {
		text += " from " + mention(writer, n)
	}
	return text
}

// partThatFits suggests the outermost field of a record that a port would take.
func (l *linter) partThatFits(p *bt.Port, record script.Value) string {
	const mostTried = 200
	type part struct {
		path  string
		value script.Value
	}
	parts := []part{{p.Entry().Key, record}}
	for i := 0; i < len(parts) && l.flow.Afford(mostTried); i++ {
		value := parts[i].value
		shape := value.Shape()
		if i > 0 && isOfKind(p.Info(), value) && p.Check(value) == nil {
			return fmt.Sprintf("; did you mean {%s}?", parts[i].path)
		}
		for j := 0; shape != nil && j < len(shape.Fields) && len(parts) < mostTried; j++ {
			if shape.Fields[j] != "header" {
				parts = append(parts, part{parts[i].path + "." + shape.Fields[j], value.Items()[j]})
			}
		}
	}
	return ""
}

// isOfKind reports whether a port is meant for such a value, and would not merely convert it.
func isOfKind(port *bt.PortInfo, v script.Value) bool {
	switch v.Kind() {
	case script.KindRecord:
		return port.TypeName != "" && port.TypeName == cmp.Or(v.Shape().Type, port.TypeName)
	case script.KindList:
		return port.Type == bt.TypeAny
	case script.KindString:
		return port.Type == bt.TypeString
	}
	return v.IsNumber() && port.Type != bt.TypeString && port.Type != bt.TypeAny
}

// keyInText matches {id}, but not what ROS itself fills into a name, such as {node}.
var (
	keyInText     = lazy.Regexp(`\{(@?[\pL_][\pL\pN_.\[\]]*)\}`)
	substitutions = []string{"node", "ns", "namespace"}
)

// unfilledText finds a {key} in a literal, which only Log and Fail would fill in.
func (l *linter) unfilledText(n *bt.Node) {
	m := n.Manifest()
	for _, a := range n.Attrs() {
		if _, linked := a.Link(); linked || a.Name[0] == '_' || !strings.Contains(a.Value, "{") {
			continue
		}
		port := m.Port(a.Name)
		if m.Kind != bt.KindSubTree && (port == nil || port.Type == bt.TypeMessage || port.Type == bt.TypeScript) {
			continue
		}
		if match := keyInText().FindStringSubmatch(a.Value); match != nil && !slices.Contains(substitutions, match[1]) {
			l.flag(n, a.Name, false, "unfilled", `%s: %s in %s will not be filled in; join the text in a Script, as in text := 'at ' .. str(%s), and write %[3]s="{text}"`,
				Title(n), match[0], a.Name, match[1])
		}
	}
}

// unfilledStrings finds a {key} in a string of a script, where it names an entry.
func (l *linter) unfilledStrings(n *bt.Node, statement *syntax.Expr) {
	if !strings.Contains(statement.Text, "{") {
		return
	}
	statement.Walk(func(e *syntax.Expr) {
		match := keyInText().FindStringSubmatch(e.Name)
		if e.Kind != syntax.String || match == nil {
			return
		}
		if root, _, _ := strings.Cut(strings.ReplaceAll(match[1], "[", "."), "."); n.Blackboard().Find(root) != nil {
			l.flag(n, attrWith(n, e.Text), false, "unfilled", "%s: %s in a string will not be filled in; write 'text ' .. str(%s)", Title(n), match[0], match[1])
		}
	})
}

// casesThatNeverMatch finds a Switch on a number with a case that is a word, but no constant.
func (l *linter) casesThatNeverMatch(n *bt.Node) {
	if !n.Manifest().Builtin() || !strings.HasPrefix(n.Tag(), "Switch") {
		return
	}
	variable := l.flow.port(n, n.Port("variable"))
	onNumber := len(variable) > 0 && l.flow.Afford(len(variable)) && !slices.ContainsFunc(variable, func(g infer.Guess) bool {
		return !g.Value.IsNumber() || g.Origin == infer.Written
	})
	for _, p := range n.Ports()[1:] {
		name := p.Value().Text()
		if !onNumber || p.Entry() != nil || !constants.MayBeName(name) {
			continue
		}
		constant, err := l.flow.constants.Lookup(name)
		switch {
		case err != nil:
			l.flag(n, p.Info().Name, true, "wrong-type", "%s: %v", Title(n), err)
		case constant.Kind() == script.KindNone:
			hint := l.flow.constants.Suggest(name)
			l.flag(n, p.Info().Name, hint != "", "wrong-type", "%s: the variable is a number, and no type of the tree's leaves has the constant %s%s",
				Title(n), name, hint)
		}
	}
}

// unusedPorts finds the attributes of SubTree nodes that the subtree never looks at.
func (l *linter) unusedPorts(models map[string]*bt.Manifest) {
	for _, board := range l.tree.Blackboards()[1:] {
		n := board.Node()
		id, _ := n.Attr("ID")
		for _, name := range board.Unused() {
			if model := models[id]; model != nil && model.Port(name) != nil || slices.Contains(subTreeAttrs, "_"+name) {
				continue
			}
			hint := l.suggest(name, missingPorts(board))
			l.flag(n, name, hint != "", "unused-port", "subtree %q does not use the port %q%s", id, name, hint)
		}
	}
}

// missingPorts returns the entries of a subtree that its node might have been meant to give.
func missingPorts(board *bt.Blackboard) (names []string) {
	for _, a := range board.Node().Attrs() {
		if a.Line == 0 && a.Name != "ID" { // a default from the model
			names = append(names, a.Name)
		}
	}
	for _, e := range board.Entries() {
		if e.Writer == nil || e.Reader == nil && e.Writer != board.Node() {
			names = append(names, e.Key)
		}
	}
	return names
}
