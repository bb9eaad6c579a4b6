package source

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Scalar returns what a YAML scalar means: nil, a bool, an int64, a float64 or a string.
// A leading zero does not make a number octal: 010 is ten, as it is in XML and in scripts.
func Scalar(n *yaml.Node) any {
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		if n.Value == "true" || n.Value == "false" {
			return n.Value == "true" // decoding costs a hundred times as much
		}
		var b bool
		if n.Decode(&b) == nil {
			return b
		}
	case "!!int", "!!float":
		return number(n)
	}
	return n.Value
}

func number(n *yaml.Node) any {
	digits := strings.ReplaceAll(n.Value, "_", "")
	if !strings.Contains(digits, ".") { // a failed parse allocates
		if i, err := strconv.ParseInt(digits, 10, 64); err == nil {
			return i
		}
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil {
		return f
	}
	var i int64
	if n.ShortTag() == "!!int" && n.Decode(&i) == nil { // such as 0x1F
		return i
	}
	var f float64
	if n.Decode(&f) == nil { // such as .inf
		return f
	}
	return n.Value
}

// ParseJSON reads the value of a port if it is JSON: text after "json:", or in brackets or braces.
// It takes YAML's looser forms too, such as {x: 1}.
func ParseJSON(text string) (node *yaml.Node, isJSON bool, err error) {
	text, isJSON = strings.CutPrefix(strings.TrimSpace(text), "json:")
	if !isJSON && !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return nil, false, nil
	}
	node, err = ParseYAML("", []byte(text))
	if fault, ok := errors.AsType[*Error](err); ok {
		err = errors.New(strings.TrimPrefix(fault.Cause, "not valid YAML: "))
	}
	if err != nil {
		// The place of the error is that of the port, which the caller knows.
		return nil, true, fmt.Errorf("%.60q is not valid JSON: %s", text, err.Error())
	}
	return node, true, nil
}
