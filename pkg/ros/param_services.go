package ros

import (
	"errors"
	"slices"
	"strings"
)

// The types below mirror those of rcl_interfaces.

type paramMessage struct {
	Name  string
	Value paramValue
}

type paramEvent struct {
	Stamp                            Stamp
	Node                             string
	NewParameters, ChangedParameters []paramMessage
}

type paramDescriptor struct {
	Name                               string
	Type                               uint8
	Description, AdditionalConstraints string
	ReadOnly, DynamicTyping            bool
	FloatingPointRange                 []paramRange[float64]
	IntegerRange                       []paramRange[int64]
}

type paramRange[T any] struct{ FromValue, ToValue T }

type setResult struct {
	Successful bool
	Reason     string
}

type (
	namesRequest struct{ Names []string }
	setRequest   struct{ Parameters []paramMessage }
	listRequest  struct {
		Prefixes []string
		Depth    uint64
	}
)

// SetRequest is the request that asks another node's set_parameters, or set_parameters_atomically,
// to give a parameter a value.
func SetRequest(name string, value any) any {
	return setRequest{[]paramMessage{{name, toMessage(value)}}}
}

func (p *Params) serve() (err error) {
	if p.events, err = p.node.Advertise("/parameter_events", "rcl_interfaces/msg/ParameterEvent", burstQoS); err != nil {
		return err
	}
	return errors.Join(
		serveParams(p, "list_parameters", "ListParameters", p.list),
		serveParams(p, "get_parameters", "GetParameters", p.values),
		serveParams(p, "get_parameter_types", "GetParameterTypes", p.types),
		serveParams(p, "describe_parameters", "DescribeParameters", p.describe),
		serveParamsLater(p, "set_parameters", "SetParameters", p.setEach),
		serveParamsLater(p, "set_parameters_atomically", "SetParametersAtomically", p.setAll),
	)
}

func serveParams[In, Out any](p *Params, name, typeName string, handle func(In) Out) error {
	return serveParamsLater(p, name, typeName, func(in In, reply func(Out)) { reply(handle(in)) })
}

func serveParamsLater[In, Out any](p *Params, name, typeName string, handle func(In, func(Out))) error {
	_, err := ServeLater(p.node, "~/"+name, "rcl_interfaces/srv/"+typeName, handle)
	return err
}

func (p *Params) list(in listRequest) (out struct {
	Result struct{ Names, Prefixes []string }
}) {
	near := func(rest string) bool { return in.Depth == 0 || uint64(strings.Count(rest, ".")) < in.Depth }
	for _, name := range p.Names() {
		listed := len(in.Prefixes) == 0 && near(name) || slices.ContainsFunc(in.Prefixes, func(prefix string) bool {
			rest, ok := strings.CutPrefix(name, prefix+".")
			return name == prefix || ok && near(rest)
		})
		if !listed {
			continue
		}
		out.Result.Names = append(out.Result.Names, name)
		if dot := strings.LastIndex(name, "."); dot >= 0 {
			out.Result.Prefixes = append(out.Result.Prefixes, name[:dot])
		}
	}
	slices.Sort(out.Result.Prefixes)
	out.Result.Prefixes = slices.Compact(out.Result.Prefixes)
	return out
}

func (p *Params) values(in namesRequest) (out struct{ Values []paramValue }) {
	for _, name := range in.Names {
		out.Values = append(out.Values, toMessage(p.Get(name)))
	}
	return out
}

func (p *Params) types(in namesRequest) (out struct{ Types []uint8 }) {
	for _, value := range p.values(in).Values {
		out.Types = append(out.Types, value.Type)
	}
	return out
}

func (p *Params) describe(in namesRequest) (out struct{ Descriptors []paramDescriptor }) {
	for _, name := range in.Names {
		desc := paramDescriptor{Name: name, Type: toMessage(p.Get(name)).Type}
		if d := p.declared[name]; d != nil {
			d.describe(&desc)
		} else if g, _ := p.group(name); g != nil {
			desc.Description, desc.DynamicTyping = g.Description, true
		}
		out.Descriptors = append(out.Descriptors, desc)
	}
	return out
}

func (d *param) describe(desc *paramDescriptor) {
	desc.Description, desc.ReadOnly = d.Description, d.ReadOnly
	if d.Choices != nil {
		desc.AdditionalConstraints = "one of " + strings.Join(d.Choices, ", ")
	}
	if _, whole := d.Default.(int64); d.Min < d.Max && whole {
		desc.IntegerRange = []paramRange[int64]{{int64(d.Min), int64(d.Max)}}
	} else if d.Min < d.Max {
		desc.FloatingPointRange = []paramRange[float64]{{d.Min, d.Max}}
	}
}

type (
	setEachResponse struct{ Results []setResult }
	setAllResponse  struct{ Result setResult }
)

// setEach makes a batch of each parameter.
func (p *Params) setEach(in setRequest, reply func(setEachResponse)) {
	out := setEachResponse{Results: make([]setResult, len(in.Parameters))}
	left := len(in.Parameters)
	if left == 0 {
		reply(out)
	}
	for i := range in.Parameters {
		p.setAll(setRequest{in.Parameters[i : i+1]}, func(one setAllResponse) {
			out.Results[i] = one.Result
			left--
			if left == 0 {
				reply(out)
			}
		})
	}
}

func (p *Params) setAll(in setRequest, reply func(setAllResponse)) {
	settings := make([]Setting, len(in.Parameters))
	for i, m := range in.Parameters {
		settings[i] = Setting{Name: m.Name, Value: m.Value.value()}
	}
	p.setLater(settings, func(err error) {
		result := setResult{Successful: err == nil}
		if err != nil {
			result.Reason = err.Error()
			p.node.log.Warn("refused a change: " + result.Reason)
		}
		reply(setAllResponse{result})
	})
}

func (p *Params) publish(added, changed []Setting) {
	// The topic is volatile, so with no subscriber there is nobody to tell.
	if p.events == nil || p.events.Subscribers() == 0 || len(added)+len(changed) == 0 {
		return
	}
	messages := func(settings []Setting) (list []paramMessage) {
		for _, s := range settings {
			list = append(list, paramMessage{Name: s.Name, Value: toMessage(s.Value)})
		}
		return list
	}
	n := p.node
	n.Warn(p.events.Publish(paramEvent{
		Stamp: StampOf(n.Time()), Node: n.FullName(), NewParameters: messages(added), ChangedParameters: messages(changed),
	}))
}
