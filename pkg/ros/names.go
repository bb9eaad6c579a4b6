package ros

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/btexec/btexec/internal/runtime/roswire"
)

// maxName is the longest name that the ROS 2 middlewares accept.
const maxName = 247

// nameKind tells topics from services, which a remapping rule may single out.
type nameKind uint8

const (
	anyName nameKind = iota
	topicName
	serviceName
)

// A remap is one `-r [node:]from:=to` rule.
type remap struct {
	node     string
	kind     nameKind
	from, to string
}

func (r remap) appliesTo(node string) bool { return r.node == "" || r.node == node }

// CheckName reports why name is not a valid topic, service or action name, if it is not.
func CheckName(name string) error {
	_, err := expand(name, "node", "/")
	return err
}

// expand makes name absolute.
func expand(name, node, namespace string) (string, error) {
	full := name
	if strings.Contains(full, "{") {
		full = strings.NewReplacer("{node}", node, "{ns}", namespace, "{namespace}", namespace).Replace(full)
	}
	switch {
	case full == "~" || strings.HasPrefix(full, "~/"):
		full = join(namespace, node) + full[1:]
	case !strings.HasPrefix(full, "/"):
		full = join(namespace, full)
	}
	if err := checkPath(full); err != nil {
		return "", fmt.Errorf("%q is not a valid ROS name: %w", name, err)
	}
	return full, nil
}

func join(namespace, name string) string {
	return strings.TrimSuffix(namespace, "/") + "/" + name
}

func checkPath(full string) error {
	if len(full) > maxName {
		return fmt.Errorf("it is longer than %d characters", maxName)
	}
	for segment := range strings.SplitSeq(full[1:], "/") {
		if err := checkSegment(segment); err != nil {
			return err
		}
	}
	return nil
}

func checkSegment(segment string) error {
	if segment == "" {
		return fmt.Errorf("it has an empty part")
	}
	for i, c := range segment {
		switch {
		case c == '_', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		case c < '0' || c > '9':
			return fmt.Errorf("it has %q, which is not a letter, digit or underscore", c)
		case i == 0:
			return fmt.Errorf("%q starts with a digit", segment)
		}
	}
	return nil
}

func checkNodeName(name string) error {
	if err := checkSegment(name); err != nil {
		return fmt.Errorf("%q is not a valid node name: %w", name, err)
	}
	return nil
}

func checkNamespace(namespace string) error {
	if namespace == "/" {
		return nil
	}
	if !strings.HasPrefix(namespace, "/") {
		return fmt.Errorf("the namespace %q must start with /", namespace)
	}
	if err := checkPath(namespace); err != nil {
		return fmt.Errorf("%q is not a valid namespace: %w", namespace, err)
	}
	return nil
}

// identity applies the __node rules, then the __ns rules. The first that matches wins.
func (a *Args) identity(name, namespace string) (string, string) {
	name = a.firstRemap(name, "__node", name)
	return name, a.firstRemap(name, "__ns", cmp.Or(namespace, "/"))
}

func (a *Args) firstRemap(node, from, fallback string) string {
	for _, r := range a.identities {
		if r.from == from && r.appliesTo(node) {
			return r.to
		}
	}
	return fallback
}

// ResolveTopic returns the absolute, remapped name of a topic.
func (n *Node) ResolveTopic(name string) (string, error) { return n.resolve(name, topicName) }

// ResolveService returns the absolute, remapped name of a service.
func (n *Node) ResolveService(name string) (string, error) { return n.resolve(name, serviceName) }

// ResolveAction returns the name that an action has on the graph, as ActionNames does.
func (n *Node) ResolveAction(name string) (string, error) {
	names, err := n.ActionNames(name)
	return names.Action, err
}

// ActionNames are the absolute names of an action and of its three services and two topics.
type ActionNames struct {
	Action                                        string
	SendGoal, GetResult, Cancel, Feedback, Status string
}

// ActionNames remaps an action's name, and then each of the five names under it, which is the only
// way to remap an action in Humble. The action is then known by where its status topic went.
func (n *Node) ActionNames(name string) (ActionNames, error) {
	action, err := n.resolve(name, anyName)
	if err != nil {
		return ActionNames{}, err
	}
	under := func(suffix string, kind nameKind) string {
		resolved, failure := n.resolve(action+suffix, kind)
		err = cmp.Or(err, failure)
		return resolved
	}
	names := ActionNames{
		Action:    action,
		SendGoal:  under(roswire.SendGoalSuffix, serviceName),
		GetResult: under(roswire.GetResultSuffix, serviceName),
		Cancel:    under(roswire.CancelSuffix, serviceName),
		Feedback:  under(roswire.FeedbackSuffix, topicName),
		Status:    under(roswire.StatusSuffix, topicName),
	}
	if moved, ok := strings.CutSuffix(names.Status, roswire.StatusSuffix); ok {
		names.Action = moved
	}
	return names, err
}

func (n *Node) resolve(name string, kind nameKind) (string, error) {
	full, err := expand(name, n.name, n.namespace)
	if err != nil {
		return "", err
	}
	for _, r := range n.args.remaps {
		if !r.appliesTo(n.name) || r.kind != anyName && r.kind != kind {
			continue
		}
		if from, _ := expand(r.from, n.name, n.namespace); from == full {
			return expand(r.to, n.name, n.namespace)
		}
	}
	return full, nil
}

func ddsTopic(name string) string    { return "rt" + name }
func ddsRequests(name string) string { return "rq" + name + "Request" }
func ddsReplies(name string) string  { return "rr" + name + "Reply" }

// AsTopic returns the ROS name and type of the topic that e is on, if it is on one.
func (e Endpoint) AsTopic() (name, typeName string, ok bool) {
	return strings.TrimPrefix(e.Topic, "rt"), rosType(e.Type), strings.HasPrefix(e.Topic, "rt/")
}

// AsRequests returns the ROS name and type of the service whose requests e carries, if it does.
func (e Endpoint) AsRequests() (name, typeName string, ok bool) {
	name = strings.TrimSuffix(strings.TrimPrefix(e.Topic, "rq"), "Request")
	return name, strings.TrimSuffix(rosType(e.Type), "_Request"), strings.HasPrefix(e.Topic, "rq/")
}

// rosType turns pkg::msg::dds_::Name_ into pkg/msg/Name, and leaves other names as they are.
func rosType(dds string) string {
	scope, name, ok := strings.Cut(dds, "::dds_::")
	if !ok {
		return dds
	}
	return strings.ReplaceAll(scope, "::", "/") + "/" + strings.TrimSuffix(name, "_")
}

// userValue returns the value of a key in `key=value;` user data.
func userValue(data, key string) string {
	for pair := range strings.SplitSeq(data, ";") {
		if k, v, _ := strings.Cut(pair, "="); k == key {
			return v
		}
	}
	return ""
}
