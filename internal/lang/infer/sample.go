package infer

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// sampleText also reads as a number, as text in a real run may.
var sampleText = script.String("1")

var (
	anInt  = Of(Sample, script.Int(1))
	aFloat = Of(Sample, script.Float(1))
	aText  = Of(Sample, sampleText)
)

// Samples makes sample messages, each type once.
type Samples map[*rosmsg.Type]script.Value

// Message returns a message with every field, and an item in each array.
func (s Samples) Message(t *rosmsg.Type) script.Value {
	if sample, ok := s[t]; ok {
		return sample
	}
	fields := make([]script.Value, len(t.Fields))
	for i := range t.Fields {
		fields[i] = s.field(&t.Fields[i])
	}
	s[t] = script.Record(t.Shape, fields...)
	return s[t]
}

func (s Samples) field(f *rosmsg.Field) script.Value {
	const longest = 4096
	item := script.Int(1)
	switch f.Kind {
	case rosmsg.Message:
		item = s.Message(f.Type)
	case rosmsg.Float32, rosmsg.Float64:
		item = script.Float(1)
	case rosmsg.String, rosmsg.WString:
		item = sampleText
	}
	switch {
	case f.Array == rosmsg.Single:
		return item
	case f.Array != rosmsg.Fixed:
		return script.List(item)
	case f.Len > longest:
		return script.Value{} // anything
	}
	return script.List(slices.Repeat([]script.Value{item}, f.Len)...)
}

// Describe names a guess in a message: by its value if that is known, and otherwise by its type.
func Describe(g Guess) string {
	switch v := g.Value; {
	case v.Shape() != nil && v.Shape().Type != "":
		return "a " + v.Shape().Type
	case isList(v) && len(v.Items()) > 0 && v.Items()[0].Shape() != nil && v.Items()[0].Shape().Type != "":
		return "a list of " + v.Items()[0].Shape().Type
	case v.Kind() >= script.KindList:
		return "a " + v.Kind().String()
	case g.Origin != Sample && v.IsNumber():
		return v.String()
	case g.Origin != Sample:
		return fmt.Sprintf("%.60q", v.Text())
	case v.IsNumber():
		return "a number"
	}
	return "text"
}
