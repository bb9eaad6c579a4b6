package leaves

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// The ports that leaves have without declaring them.
var (
	whenUnknownPort = bt.PortInfo{
		Name: "when_unknown", Type: bt.TypeString,
		Description: "failure or success: the answer while the condition is unknown. Left out, the run ends.",
	}
	failureReasonPort = bt.PortInfo{
		Name: "failure_reason", Direction: bt.Out, Type: bt.TypeString, Description: "Why the leaf failed.",
	}
)

const (
	durationType = "duration"
	maxPorts     = 256 // of one leaf
)

var (
	portTypes = map[string]bt.PortType{
		"float": bt.TypeFloat, "double": bt.TypeFloat, "int": bt.TypeInt, "bool": bt.TypeBool,
		"string": bt.TypeString, "any": bt.TypeAny, durationType: bt.TypeAny,
	}
	reservedName = []string{"name", "ID", whenUnknownPort.Name, failureReasonPort.Name}
)

// A portDecl is a declared port.
type portDecl struct {
	bt.PortInfo
	optional  bool
	message   *rosmsg.Type    // if it holds one
	item      *portDecl       // if it holds a list
	fields    []*rosmsg.Field // those that its value goes into as it is
	constants *constants.Set
}

func (r reader) readPorts() {
	for key, node := range r.Entries(r.keys["ports"]) {
		p := r.addPort(key, key.Value)
		keys := map[string]*yaml.Node{"type": node}
		if node.Kind == yaml.MappingNode {
			keys = r.Fields(node, "type", "default", "optional", "description")
		}
		r.readPortType(p, key, keys["type"])
		p.Description = r.Text(keys["description"])
		p.optional = r.Bool(keys["optional"])
		given := keys["default"]
		p.Required = given == nil && !p.optional
		p.Default = r.defaultText(given)
		if _, linked := (bt.Attr{Value: p.Default}).Link(); p.Default == "" {
			p.optional = p.optional || given != nil
		} else if !linked && !constants.MayBeName(p.Default) { // which only a tree can tell
			_, err := p.convert(script.LiteralText(p.Default))
			r.Add(given, err)
		}
	}
}

// defaultText returns a default as an attribute would give it.
func (r reader) defaultText(node *yaml.Node) string {
	if !isStructure(node) {
		return r.scalar(node)
	}
	text, err := yaml.Marshal(flowCopy(node))
	r.Add(node, err)
	return "json:" + strings.TrimSpace(string(text))
}

// flowCopy returns a node that is written on one line, without its comments and anchors.
func flowCopy(node *yaml.Node) *yaml.Node {
	flat := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: yaml.FlowStyle}
	if node.Kind == yaml.ScalarNode && node.Tag == "!!str" {
		flat.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		flat.Content = append(flat.Content, flowCopy(child))
	}
	return flat
}

func (r reader) addPort(key *yaml.Node, name string) *portDecl {
	if len(r.ports) == maxPorts {
		r.Errorf(key, "%s has more than the limit of %d ports", r.tag, maxPorts)
	}
	if !isPortName(name) || slices.Contains(reservedName, name) {
		r.Errorf(key, "a port cannot be named %q", name)
	}
	p := &portDecl{PortInfo: bt.PortInfo{Name: name}, constants: &r.constants}
	if len(r.ports) <= maxPorts {
		r.ports = append(r.ports, p)
	}
	return p
}

func (r reader) readPortType(p *portDecl, key, node *yaml.Node) {
	name := r.Text(node)
	if itemName, isList := strings.CutSuffix(name, "[]"); isList {
		p.item = &portDecl{PortInfo: bt.PortInfo{Name: p.Name}, constants: p.constants}
		r.readItemType(p.item, key, node, itemName)
		p.TypeName = cmp.Or(p.item.TypeName, p.item.Type.String()) + "[]"
		return
	}
	r.readItemType(p, key, node, name)
}

func (r reader) readItemType(p *portDecl, key, node *yaml.Node, name string) {
	var known bool
	switch p.Type, known = portTypes[name]; {
	case name == durationType:
		p.TypeName = name
	case known:
	case name == "":
		r.Errorf(key, "port %s needs a type", p.Name)
	case strings.Contains(name, "/"):
		var err error
		if p.message, err = r.catalog.Types.Message(name); err == nil {
			p.TypeName = p.message.Name
		}
		r.Add(node, err)
	default:
		r.Errorf(node, "unknown port type %q%s", name, source.SuggestOrList(name, slices.Sorted(maps.Keys(portTypes))))
	}
}

// outputPort returns the index of a port that an expression writes, adding the port if need be.
func (r reader) outputPort(key *yaml.Node, name string) int {
	i := r.port(name)
	if i < 0 {
		r.addPort(key, name).Direction = bt.Out
		return len(r.ports) - 1
	}
	if p := r.ports[i]; p.Direction == bt.In {
		p.Direction = bt.InOut
	}
	return i
}

func (d *declaration) port(name string) int {
	return slices.IndexFunc(d.ports, func(p *portDecl) bool { return p.Name == name })
}

// isPortName reports whether a name is a letter and then letters, digits and underscores.
func isPortName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	other := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' }
	return unicode.IsLetter(first) && !strings.ContainsFunc(name, other)
}
