package leaves

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/pkg/ros"
)

var policies = map[string]evidence.Policy{
	"agree": evidence.Agree, "all": evidence.All, "any": evidence.Any, "newest": evidence.Newest,
}

// readRules reads the keys of a condition that say which of its topic's messages count.
func (r reader) readRules(key *yaml.Node) {
	rules := &r.rules
	rules.Policy = policies[r.Choice(r.keys["publishers"], "agree", "all", "any", "newest")]

	switch age := r.keys["max_age"]; {
	case age == nil:
		r.Errorf(key, "%s needs max_age: how long a message counts, such as 0.5s, or never for a latched topic", r.tag)
	case strings.EqualFold(age.Value, "never"):
		rules.MaxAge = ros.Never
	default:
		rules.MaxAge = r.positive("max_age")
	}

	rules.Outlives = r.Bool(r.keys["outlives_publisher"])
	if node := r.keys["min_publishers"]; node != nil {
		rules.MinPublishers = r.Int(node)
		if r.sound() && (rules.MinPublishers < 1 || rules.MinPublishers > evidence.MaxPublishers) {
			r.Errorf(node, "min_publishers must be from 1 to %d", evidence.MaxPublishers)
		}
	}
}
