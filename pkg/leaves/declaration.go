package leaves

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// The kinds of declaration, by the key that holds the ROS name.
const (
	topicKind      = "topic"
	actionKind     = "action"
	serviceKind    = "service"
	publishKind    = "publish"
	waitKind       = "wait_for"
	expressionKind = ""
)

var (
	kinds       = []string{topicKind, actionKind, serviceKind, publishKind, waitKind}
	commonKeys  = []string{"description", "ports", "outputs", "on_success", "on_failure", "since"}
	requestKeys = []string{"type", "succeed_if", "succeed_if?", "timeout", "retry_after", "on_start", "on_halt"}
	kindKeys    = map[string][]string{
		topicKind:      {"topic", "type", "max_age", "succeed_if", "valid_if", "recover_if", "default", "publishers", "min_publishers", "outlives_publisher", "qos"},
		actionKind:     append([]string{"action", "goal", "retry_rejected", "wait_for_stop", "moves_robot", "replace_goal", "excuse_abort"}, requestKeys...),
		serviceKind:    append([]string{"service", "request"}, requestKeys...),
		publishKind:    {"publish", "type", "message", "qos", "rate", "duration", "stop", "wait_for_stop"},
		waitKind:       {"wait_for", "type", "accept_if", "edge", "timeout"},
		expressionKind: {"succeed_if"},
	}
)

// A declaration is one entry of a leaves file.
type declaration struct {
	Interface
	catalog     *Catalog
	tag         string
	pos         source.Pos
	description string
	faulty      bool

	ports       []*portDecl
	expressions []*expression
	messages    []messageDecl // what expressions may read, beside ports

	constants constants.Set // of its own types

	nameParts []*expression
	name      template
	body      template // the goal, request, message or default; nil for a topic with no default
	sent      *rosmsg.Type
	action    *rosmsg.Action
	service   *rosmsg.Service
	qos       *ros.QoS

	succeedIf, validIf, recoverIf, replaceIf, excuseIf *expression
	outputs, onStart, onSuccess, onFailure, onHalt     []output

	rules                              evidence.Rules // of a condition
	timeout, retryAfter, retryRejected span
	urgent, still                      bool

	acceptIf *expression // of a wait
	edge     bool

	period   time.Duration // of a stream; zero for any other leaf
	duration span
	stop     template // nil if there is none
}

// An expression is parsed once, and bound for each use of its declaration.
type expression struct {
	index      int
	pos        source.Pos
	script     *script.Script
	statements []*syntax.Expr // the same, to be looked at
	sees       []string       // the names that it may read, beside ports
	test       bool           // it is a condition
	shapes     bool           // it is part of the name or the message
	field      *rosmsg.Field  // where its value goes, if into a message
	lax        bool           // it is left out if it reads a field that the type lacks
}

// An output is an expression whose value goes to a port.
type output struct {
	port  int
	value *expression
}

// reader reads one declaration.
type reader struct {
	*source.Walker
	*declaration
	keys    map[string]*yaml.Node
	earlier int // faults in other declarations
}

func (r reader) sound() bool { return len(r.Errors) == r.earlier }

func (c *Catalog) declare(w *source.Walker, key, node *yaml.Node) *declaration {
	d := &declaration{catalog: c, tag: key.Value, pos: w.Pos(key)}
	r := reader{Walker: w, declaration: d, earlier: len(w.Errors)}
	d.Kind = kindOf(node)
	known := slices.Concat(kindKeys[d.Kind], commonKeys)
	if d.Kind == expressionKind {
		known = append(known, kinds...) // for the suggestion
	}
	r.keys = w.Fields(node, known...)
	r.applyReleases(known)
	d.description = w.Text(r.keys["description"])
	r.readPorts()
	typed := r.readType(key)
	r.readBehavior(key)
	if typed {
		r.defaultAnswer(key)
		r.gatherConstants()
		u := newUse(d, nil, &w.Errors)
		if r.sound() {
			u.typecheck(&w.Errors)
			u.describePorts(&w.Errors)
		}
	}
	d.faulty = !r.sound()
	return d
}

// releases are those that `since` may name, oldest first, after the first that is supported.
var releases = []string{"humble", "iron", "jazzy", "kilted", "lyrical", "rolling"}

// applyReleases lets the keys under `since` replace the declaration's own, for each release up to the catalog's.
func (r reader) applyReleases(known []string) {
	if r.keys["since"] == nil {
		return
	}
	changes := r.Fields(r.keys["since"], releases[1:]...)
	changeable := slices.DeleteFunc(slices.Clone(known), func(key string) bool { return key == "since" })
	for i, release := range releases[1:] {
		if changes[release] == nil {
			continue
		}
		keys := r.Fields(changes[release], changeable...)
		if r.catalog.Types.After(releases[i]) {
			maps.Copy(r.keys, keys)
		}
	}
}

func kindOf(node *yaml.Node) string {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key := node.Content[i].Value; slices.Contains(kinds, key) {
			return key
		}
	}
	return expressionKind
}

// readType reads the name, the type and the message to send. It reports whether the type is known.
func (r reader) readType(key *yaml.Node) bool {
	if r.Kind == expressionKind {
		return true
	}
	r.readName(r.keys[r.Kind])
	if r.Type = r.Text(r.keys["type"]); r.Type == "" {
		r.Errorf(key, "%s needs a type", r.tag)
		return false
	}
	var err error
	var body *yaml.Node
	switch types := r.catalog.Types; r.Kind {
	case actionKind:
		if r.action, err = types.Action(r.Type); err == nil {
			r.Type, r.sent, body = r.action.Name, r.action.Goal, r.keys["goal"]
			r.messages = []messageDecl{
				{name: "result", typ: r.action.Result, carrier: r.action.GetResult.Response},
				{name: "feedback", typ: r.action.Feedback, carrier: r.action.FeedbackMessage},
			}
		}
	case serviceKind:
		if r.service, err = types.Service(r.Type); err == nil {
			r.Type, r.sent, body = r.service.Name, r.service.Request, r.keys["request"]
			r.messages = []messageDecl{{name: "response", typ: r.service.Response}}
		}
	default:
		if r.sent, err = types.Message(r.Type); err == nil {
			r.Type, body = r.sent.Name, cmp.Or(r.keys["message"], r.keys["default"])
			if r.Kind != publishKind {
				r.messages = []messageDecl{{name: "msg", typ: r.sent}}
			}
		}
	}
	if err != nil {
		r.Add(r.keys["type"], err)
		return false
	}
	if body != nil || r.Kind != topicKind && r.Kind != waitKind {
		r.body = r.templates().Message(r.sent, body)
	}
	return true
}

func (r reader) readName(node *yaml.Node) {
	r.Name = r.scalar(node)
	before := len(r.expressions)
	r.name = r.templates().Text(node, nil)
	r.nameParts = slices.Clone(r.expressions[before:])
	if fixed, ok := r.name.(constant); ok {
		r.Add(node, ros.CheckName(script.Value(fixed).Text()))
	}
}

func (r reader) readBehavior(key *yaml.Node) {
	var answer, all []string
	for _, m := range r.messages {
		all = append(all, m.name)
	}
	answer = all[:min(1, len(all))]
	ending := all
	if r.Kind == actionKind || r.Kind == serviceKind {
		ending = slices.Concat(all, []string{"outcome", "reason"})
	}
	r.succeedIf = r.condition("succeed_if", answer)
	if lax := r.condition("succeed_if?", answer); lax != nil {
		if r.succeedIf != nil {
			r.Errorf(r.keys["succeed_if?"], "%s has succeed_if too", r.tag)
		}
		r.succeedIf, lax.lax = lax, true
	}
	r.excuseIf = r.condition("excuse_abort", answer)
	r.validIf = r.condition("valid_if", answer)
	r.recoverIf = r.condition("recover_if", answer)
	r.replaceIf = r.condition("replace_goal", nil)
	r.outputs = r.readOutputs("outputs", all)
	r.onStart = r.readOutputs("on_start", nil)
	r.onSuccess = r.readOutputs("on_success", ending)
	r.onFailure = r.readOutputs("on_failure", ending)
	r.onHalt = r.readOutputs("on_halt", ending)

	r.timeout = r.readSpan("timeout", true)
	r.retryAfter = r.readSpan("retry_after", false)
	r.retryRejected = r.readSpan("retry_rejected", false)
	r.urgent = r.keys["wait_for_stop"] != nil && !r.Bool(r.keys["wait_for_stop"])
	r.still = r.keys["moves_robot"] != nil && !r.Bool(r.keys["moves_robot"])
	r.readQoS(r.keys["qos"])

	switch {
	case r.Kind == expressionKind && r.succeedIf == nil && len(r.outputs)+len(r.onSuccess) == 0 && r.sound():
		r.Errorf(key, "%s needs one of topic, action, service, publish, wait_for, succeed_if and outputs", r.tag)
	case r.Kind == topicKind:
		r.readRules(key)
	case r.Kind == publishKind:
		r.readStream()
	case r.Kind == waitKind:
		r.readWait(key)
	}
}

func (r reader) positive(key string) time.Duration {
	node, before := r.keys[key], len(r.Errors)
	d := r.Duration(node)
	if node != nil && d <= 0 && len(r.Errors) == before {
		r.Errorf(node, "%s must be more than zero", key)
	}
	return d
}

const (
	maxDepth       = 10_000 // samples that one reader or writer may hold
	maxExpressions = 1024   // of one leaf
)

func (r reader) readQoS(node *yaml.Node) {
	if source.IsNull(node) {
		return
	}
	keys := r.Fields(node, "reliability", "durability", "depth")
	r.qos = &ros.QoS{
		BestEffort: r.Choice(keys["reliability"], "reliable", "best_effort") == "best_effort",
		Latched:    r.Choice(keys["durability"], "volatile", "transient_local") == "transient_local",
		Depth:      ros.DefaultQoS.Depth,
	}
	if depth := keys["depth"]; depth != nil {
		if r.qos.Depth = r.Int(depth); r.qos.Depth < 1 || r.qos.Depth > maxDepth {
			r.Errorf(depth, "depth must be from 1 to %d", maxDepth)
		}
	}
}

func (r reader) condition(key string, sees []string) *expression {
	node := r.keys[key]
	if node == nil {
		return nil
	}
	if source.IsNull(node) {
		r.Errorf(node, "%s has no expression", key)
		return nil
	}
	return r.parse(node, r.bare(node), expression{sees: sees, test: true})
}

func (r reader) readOutputs(key string, sees []string) (outputs []output) {
	for name, node := range r.Entries(r.keys[key]) {
		port, lax := strings.CutSuffix(name.Value, "?")
		index := r.outputPort(name, port)
		if e := r.parse(node, cmp.Or(r.outputText(node), "''"), expression{sees: sees, lax: lax}); e != nil {
			outputs = append(outputs, output{port: index, value: e})
		}
	}
	return outputs
}

func (r reader) parse(node *yaml.Node, text string, e expression) *expression {
	if len(r.expressions) == maxExpressions {
		if r.sound() {
			r.Errorf(node, "%s has more than the limit of %d expressions", r.tag, maxExpressions)
		}
		return nil
	}
	var err error
	if e.script, err = script.Parse(text); err != nil {
		r.Add(node, err)
		return nil
	}
	e.statements, _ = syntax.Parse(text) // which has just worked
	e.index, e.pos = len(r.expressions), r.Pos(node)
	r.expressions = append(r.expressions, &e)
	return &e
}

func (d *declaration) manifest() *bt.Manifest {
	m := &bt.Manifest{Tag: d.tag, Description: d.description, Constants: d.constants.Types(), Build: d.build}
	for _, p := range d.ports {
		m.Ports = append(m.Ports, p.PortInfo)
	}
	for _, e := range d.expressions {
		m.Scripts = append(m.Scripts, e.script.String())
	}
	m.Cooldown = d.retryAfter.fixed > 0 || d.retryAfter.computed != nil
	m.Instant = d.Kind == expressionKind || d.Kind == publishKind && d.period == 0
	switch d.Kind {
	case topicKind:
		m.Kind, m.Topic = bt.KindCondition, d.Name
		m.Ports = append(m.Ports, whenUnknownPort)
	case expressionKind:
		if d.succeedIf != nil {
			m.Kind = bt.KindCondition
		}
		m.Ports = append(m.Ports, whenUnknownPort)
	case actionKind:
		m.Server = d.Name
		m.Ports = append(m.Ports, failureReasonPort)
	case serviceKind:
		m.Service = d.Name
		m.Ports = append(m.Ports, failureReasonPort)
	case waitKind:
		m.Awaits = d.Name
		m.Ports = append(m.Ports, failureReasonPort)
	case publishKind:
		if d.period > 0 {
			m.Stream = d.Name
			m.Ports = append(m.Ports, failureReasonPort)
		} else {
			m.Publishes = d.Name
		}
	}
	return m
}

func (d *declaration) build(b *bt.Builder) (bt.Behavior, error) {
	if d.faulty {
		return bt.TickFunc(func(n *bt.Node) bt.Status {
			n.Abort(d.pos.Errorf("the declaration has faults"))
			return bt.Failure
		}), nil
	}
	var errs source.Errors
	u := newUse(d, b.Node, &errs)
	err := cmp.Or(errs.Err(), u.readPorts())
	if err == nil {
		err = u.checkSpans()
	}
	if err != nil {
		return nil, err
	}
	return u.behavior(b)
}
