package btxml

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/source"
)

// kinds are the tags that give a node's kind, and leave its type to the attribute ID.
var kinds = map[string]bt.Kind{
	"Action": bt.KindAction, "Condition": bt.KindCondition, "Control": bt.KindControl, "Decorator": bt.KindDecorator,
	"SubTree": bt.KindSubTree, "SubTreePlus": bt.KindSubTree,
}

var directions = map[string]bt.Direction{
	"input_port": bt.In, "output_port": bt.Out, "inout_port": bt.InOut, "bidirectional_port": bt.InOut,
}

// standInTraits make the warnings pass over a leaf that nothing defines: it may well answer at once.
var standInTraits = bt.Traits{Instant: true}

// standIn is the Build of a type that is only described, or unknown.
var standIn = bt.Shared(bt.TickFunc(func(n *bt.Node) bt.Status {
	n.Abort(errors.New("no leaves file or Go code defines this node"))
	return bt.Failure
}))

func (l *loader) readModelFile(path string) {
	text, err := source.ReadFile(path)
	var top element
	if err == nil {
		top, err = parseXML(path, string(text))
	}
	if err != nil {
		l.unreadable(source.Pos{File: path}, err)
		return
	}
	f, found := &file{path: path}, false
	for i, t := range top {
		if t.name == "TreeNodesModel" {
			l.readModels(f, top[i:][:t.size])
			found = true
		}
	}
	if !found {
		l.findings.errorf(f.pos(top), "the file holds no <TreeNodesModel>")
	}
}

// readModels takes in a TreeNodesModel. Of two models with one ID the first counts.
func (l *loader) readModels(f *file, models element) {
	for e := range models.children() {
		kind, ok := kinds[e.name()]
		switch id := e.attr("ID"); {
		case !ok:
		case id == "":
			l.findings.errorf(f.pos(e), "<%s> needs the attribute ID", e.name())
		case l.models[id] == nil:
			l.models[id] = &bt.Manifest{Tag: id, Kind: kind, Ports: l.readPorts(f, e), Traits: standInTraits, Build: standIn}
		}
	}
}

func (l *loader) readPorts(f *file, model element) (ports []bt.PortInfo) {
	for e := range model.children() {
		direction, ok := directions[e.name()]
		switch name := e.attr("name"); {
		case !ok:
		case name == "":
			l.findings.errorf(f.pos(e), "<%s> needs the attribute name", e.name())
		case len(ports) == maxAttributes:
			l.findings.errorf(f.pos(e), "%s has more ports than the limit of %d", model.attr("ID"), maxAttributes)
			return nil
		default:
			ports = append(ports, bt.PortInfo{Name: name, Direction: direction, Default: e.attr("default"), TypeName: e.attr("type")})
		}
	}
	return ports
}

// A Model is a TreeNodesModel, for encoding/xml to write.
type Model struct {
	XMLName xml.Name `xml:"TreeNodesModel"`
	Nodes   []nodeModel
}

type nodeModel struct {
	XMLName  xml.Name
	ID       string `xml:"ID,attr"`
	Ports    []portModel
	Metadata *metadata `xml:"MetadataFields>Metadata"`
}

type portModel struct {
	XMLName     xml.Name
	Name        string `xml:"name,attr"`
	Type        string `xml:"type,attr,omitempty"`
	Default     string `xml:"default,attr,omitempty"`
	Description string `xml:",chardata"`
}

type metadata struct {
	Description string `xml:"description,attr"`
}

var (
	portTags = [...]string{bt.In: "input_port", bt.Out: "output_port", bt.InOut: "inout_port"}

	// cppTypes are the names by which Groot2 knows the types of port.
	cppTypes = map[bt.PortType]string{
		bt.TypeBool: "bool", bt.TypeInt: "int", bt.TypeFloat: "double", bt.TypeString: "std::string",
		bt.TypeStatus: "BT::NodeStatus", bt.TypeScript: "std::string", bt.TypeMessage: "std::string",
	}
)

// cppType spells the name of a message or list type as C++ does.
func cppType(name string) string {
	item, isList := strings.CutSuffix(name, "[]")
	if !isList {
		return strings.ReplaceAll(name, "/", "::")
	}
	for portType, spelling := range cppTypes {
		if portType.String() == item {
			return "std::vector<" + spelling + ">"
		}
	}
	return "std::vector<" + cppType(item) + ">"
}

// NewModel describes types of node.
func NewModel(types []*bt.Manifest) Model {
	var model Model
	for _, m := range types {
		node := nodeModel{XMLName: xml.Name{Local: m.Kind.String()}, ID: m.Tag}
		if m.Description != "" {
			node.Metadata = &metadata{m.Description}
		}
		for _, p := range m.Ports {
			port := portModel{xml.Name{Local: portTags[p.Direction]}, p.Name, cppTypes[p.Type], p.Default, p.Description}
			if p.TypeName != "" {
				port.Type = cppType(p.TypeName)
			}
			node.Ports = append(node.Ports, port)
		}
		model.Nodes = append(model.Nodes, node)
	}
	return model
}

// WriteFile writes the model as a file that Groot2 can import.
func (m Model) WriteFile(w io.Writer) error {
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"root"`
		Format  string   `xml:"BTCPP_format,attr"`
		Model   Model
	}{Format: "4", Model: m}, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
