package leaves

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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
	portName     = regexp.MustCompile(`^\pL[\pL\pN_]*$`)
	reservedName = []string{"name", "ID", whenUnknownPort.Name, failureReasonPort.Name}
)

// A portDecl is a declared port.
type portDecl struct {
	bt.PortInfo
	optional bool
	message  *rosmsg.Type // if it holds one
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
		p.Default = r.scalar(given)
		if _, linked := (bt.Attr{Value: p.Default}).Link(); p.Default == "" {
			p.optional = p.optional || given != nil
		} else if !linked {
			_, err := p.convert(script.String(p.Default))
			r.Add(given, err)
		}
	}
}

func (r reader) addPort(key *yaml.Node, name string) *portDecl {
	if len(r.ports) == maxPorts {
		r.Errorf(key, "%s has more than the limit of %d ports", r.tag, maxPorts)
	}
	if !portName.MatchString(name) || slices.Contains(reservedName, name) {
		r.Errorf(key, "a port cannot be named %q", name)
	}
	p := &portDecl{PortInfo: bt.PortInfo{Name: name}}
	if len(r.ports) <= maxPorts {
		r.ports = append(r.ports, p)
	}
	return p
}

func (r reader) readPortType(p *portDecl, key, node *yaml.Node) {
	name := r.Text(node)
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

// convert returns a value as expressions see it through this port.
func (p *portDecl) convert(v script.Value) (script.Value, error) {
	text := v.Kind() == script.KindString
	switch {
	case v.Kind() == script.KindNone:
		return v, nil
	case v.IsNaN() && p.Type != bt.TypeFloat && p.Type != bt.TypeAny:
		return v, nanError{fmt.Errorf("its value is %w", script.ErrNaN)}
	case p.message != nil && text:
		node, err := source.ParseYAML("", []byte(v.Text()))
		if err == nil {
			v, err = p.message.FromYAML("", node)
		}
		if err != nil {
			return v, fmt.Errorf("it is not a %s in YAML: %s", p.TypeName, err.Error())
		}
		fallthrough
	case p.message != nil:
		if v.Shape() == p.message.Shape {
			return v, nil
		}
		return p.message.AsField().Convert(v)
	case p.TypeName == durationType && text:
		d, err := source.ParseDuration(v.Text())
		return script.Float(d.Seconds()), err
	case p.TypeName == durationType && v.Get("nanosec").IsNumber():
		return script.Float(rosmsg.Seconds(v)), nil
	case p.TypeName == durationType:
		return v.ToFloat()
	}
	return p.Type.Convert(v)
}

// CheckValue returns why a port that a node reads cannot take a value, or nil.
func (c *Catalog) CheckValue(n *bt.Node, port *bt.PortInfo, v script.Value) error {
	convert := port.Type.Convert
	if d := c.declared[n.Tag()]; d != nil && d.port(port.Name) >= 0 {
		convert = d.ports[d.port(port.Name)].convert
	}
	_, err := convert(v)
	return err
}

// An input is a port of one use, and the converted copy of its value that expressions read.
type input struct {
	*portDecl
	port  *bt.Port // nil while a declaration is checked
	read  bool     // some expression reads it
	raw   script.Value
	value script.Var
	err   error
}

// refresh takes the port's current value, and reports whether it differs from the last.
func (in *input) refresh() bool {
	raw := in.port.Value()
	if raw == in.raw {
		return false
	}
	same := raw.Equal(in.raw)
	if in.raw = raw; same {
		return false
	}
	value, err := in.convert(raw)
	if in.err = nil; err != nil {
		value, in.err = script.Value{}, fmt.Errorf("port %s: %w", in.Name, err)
	}
	in.value.Set(value)
	return true
}

func (in *input) unset() bool { return in.raw.Kind() == script.KindNone }
