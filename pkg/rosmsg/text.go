package rosmsg

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// fromText returns the message or array that text stands for, and any other value as it is.
//
// Any text may be JSON after "json:", or give messages as Nav2's XML does: every field in order,
// with semicolons between them, as in "0;map;1;2;0;0;0;0;1" for a PoseStamped. A literal may also
// be a list such as "a;b;c", or a message in YAML.
func (f *Field) fromText(v script.Value) (script.Value, error) {
	text, isLiteral := v.Spelling()
	if !isLiteral && v.Kind() != script.KindString {
		return v, nil
	}
	text = cmp.Or(text, v.Text())
	if isLiteral || strings.HasPrefix(text, "json:") {
		node, isJSON, err := source.ParseJSON(text)
		if isJSON {
			return f.fromLiteralYAML(node, err)
		}
	}
	switch {
	case f.Kind == Message && strings.Contains(text, ";"):
		return f.fromFlat(text)
	case !isLiteral || f.Array == Single && f.Type.seconds && !strings.Contains(text, ":"):
		return v, nil
	case f.Kind == Message && strings.TrimSpace(text) != "":
		return f.fromLiteralYAML(source.ParseYAML("", []byte(text)))
	case f.Array == Single:
		return script.Value{}, nil
	}
	return script.ParseList(text)
}

// fromLiteralYAML drops the place from its errors, since that is within the literal and not a file.
func (f *Field) fromLiteralYAML(node *yaml.Node, err error) (v script.Value, _ error) {
	if err == nil {
		unnamed := *f
		unnamed.Name = ""
		v, err = unnamed.FromYAML("", node)
	}
	if err != nil {
		return v, fmt.Errorf("it is not a %s: %s", f.TypeName(), err.Error())
	}
	return v, nil
}

func (f *Field) fromFlat(text string) (script.Value, error) {
	parts := flatReader{rest: strings.Split(text, ";")}
	v := parts.field(f)
	if parts.short || len(parts.rest) > 0 {
		return v, fmt.Errorf("%d values between semicolons do not make a %s", strings.Count(text, ";")+1, f.TypeName())
	}
	return v, nil
}

type flatReader struct {
	rest  []string
	short bool
}

// field takes the values of f. A sequence takes all that are left, and a time is in nanoseconds.
func (r *flatReader) field(f *Field) script.Value {
	var values []script.Value
	switch {
	case f.Array != Single:
		for item, left := f.Item(), -1; len(r.rest) > 0 && len(r.rest) != left && (f.Array != Fixed || len(values) < f.Len); {
			left = len(r.rest) // an empty message takes none
			values = append(values, r.field(item))
		}
		return script.List(values...)
	case f.Kind == Message && !f.Type.seconds:
		for i := range f.Type.Fields {
			values = append(values, r.field(&f.Type.Fields[i]))
		}
		return script.Record(f.Type.Shape, values...)
	case len(r.rest) == 0:
		r.short = true
		return script.Value{}
	}
	text := strings.TrimSpace(r.rest[0])
	r.rest = r.rest[1:]
	if nanos, err := strconv.ParseInt(text, 10, 64); err == nil && f.Kind == Message {
		return script.Record(f.Type.Shape, script.Int(nanos/1e9), script.Int(nanos%1e9))
	}
	return script.String(text)
}
