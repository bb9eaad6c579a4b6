package leaves

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// defaultAnswer deals with a declaration that has no succeed_if although its type carries a yes or
// a no. A service's `success` says which one is good; a topic's truth value does not.
func (r reader) defaultAnswer(key *yaml.Node) {
	if r.keys["succeed_if"] != nil || r.keys["succeed_if?"] != nil {
		return
	}
	switch {
	case r.service != nil:
		if f, err := r.service.Response.Field("success"); err == nil && f.TypeName() == "bool" {
			r.succeedIf = r.parse(key, "response.success", expression{sees: []string{"response"}, test: true})
		}
	case r.Kind == topicKind:
		if name, ok := onlyTruthValue(r.sent); ok {
			r.Errorf(key, `%s needs succeed_if, or it would succeed on true and false alike: write msg.%s or "!msg.%s", or true if it only reads`,
				r.tag, name, name)
		}
	}
}

// onlyTruthValue returns the field of a message that holds one bool, with or without a header.
func onlyTruthValue(t *rosmsg.Type) (name string, ok bool) {
	fields := slices.DeleteFunc(slices.Clone(t.Fields), func(f rosmsg.Field) bool { return f.Name == "header" || f.Name == "stamp" })
	if len(fields) != 1 || fields[0].TypeName() != "bool" {
		return "", false
	}
	return fields[0].Name, true
}
