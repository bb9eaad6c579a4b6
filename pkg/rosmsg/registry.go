package rosmsg

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/msgs"
	"github.com/btexec/btexec/pkg/source"
)

// A Registry finds types by name: pkg/msg/Name, pkg/srv/Name and pkg/action/Name, or pkg/Name for
// short. It reads each once, and is safe for concurrent use.
type Registry struct {
	distro   string
	prefixes []string // installations, searched first
	builtIn  []string // directories of msgs.Files

	mu      sync.Mutex
	types   map[string]*Type // by each name asked for
	loading []string
	files   map[string][]section // that this lookup has read, since the file of an action holds 14 types
}

// NewRegistry returns a Registry that searches the installations under prefixes, then the built-in
// definitions. Those are Humble's, with the changes of later releases up to distro.
func NewRegistry(distro string, prefixes ...string) *Registry {
	r := &Registry{distro: strings.ToLower(distro), prefixes: prefixes, builtIn: []string{"."}, types: map[string]*Type{}, files: map[string][]section{}}
	if r.After("humble") {
		r.builtIn = slices.Insert(r.builtIn, 0, "jazzy")
	}
	if r.After("jazzy") {
		r.builtIn = slices.Insert(r.builtIn, 0, "kilted")
	}
	if r.After("kilted") {
		r.builtIn = slices.Insert(r.builtIn, 0, "lyrical")
	}
	return r
}

// After reports whether the registry is for a later release than the one named. Releases are named
// in alphabetical order.
func (r *Registry) After(distro string) bool { return r.distro > distro }

// Default returns the process's Registry, made from ROS_DISTRO and AMENT_PREFIX_PATH on first use.
func Default() *Registry { return defaultRegistry() }

var defaultRegistry = sync.OnceValue(func() *Registry {
	prefixes := filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH"))
	return NewRegistry(os.Getenv("ROS_DISTRO"), slices.DeleteFunc(prefixes, func(p string) bool { return p == "" })...)
})

// Message returns a message type. That may be a part of a service or action, such as
// std_srvs/srv/Trigger_Request or nav2_msgs/action/Spin_SendGoal_Request.
func (r *Registry) Message(name string) (*Type, error) { return r.lookup(name, "msg") }

// Service returns a service type.
func (r *Registry) Service(name string) (*Service, error) {
	t, err := r.lookup(name, "srv")
	if err != nil {
		return nil, err
	}
	return asService(t), nil
}

// Action returns an action type.
func (r *Registry) Action(name string) (*Action, error) {
	t, err := r.lookup(name, "action")
	if err != nil {
		return nil, err
	}
	f := t.Fields
	return &Action{
		Name: t.Name, Goal: f[0].Type, Result: f[1].Type, Feedback: f[2].Type,
		SendGoal: asService(f[3].Type), GetResult: asService(f[4].Type), FeedbackMessage: f[5].Type, whole: t,
	}, nil
}

func asService(t *Type) *Service {
	return &Service{Name: t.Name, Request: t.Fields[0].Type, Response: t.Fields[1].Type, whole: t}
}

// A typeName is a parsed pkg/form/Base_Suffix.
type typeName struct{ pkg, form, base, suffix string }

var (
	nameSyntax = lazy.Regexp(`^([A-Za-z]\w*)/(?:(msg|srv|action)/)?([A-Za-z][A-Za-z0-9]*)(\w*)$`)
	formNames  = map[string]string{"msg": "a message", "srv": "a service", "action": "an action"}
)

func (n typeName) String() string { return n.pkg + "/" + n.form + "/" + n.base + n.suffix }
func (n typeName) file() string   { return path.Join(n.pkg, n.form, n.base+"."+n.form) }

// is returns what the name stands for: the parts of a service or action are messages or services.
func (n typeName) is() string {
	switch n.suffix {
	case "":
		return n.form
	case "_SendGoal", "_GetResult":
		return "srv"
	default:
		return "msg"
	}
}

func (r *Registry) lookup(name, form string) (*Type, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := form + " " + name
	if t := r.types[key]; t != nil {
		return t, nil
	}
	n, err := parseName(name, form)
	if err != nil {
		return nil, err
	}
	if n.is() != form {
		return nil, fmt.Errorf("%s is %s type, but %s type is needed", n, formNames[n.is()], formNames[form])
	}
	defer clear(r.files) // a file with a fault may be mended before the next lookup
	t, err := r.load(n)
	if err == nil {
		r.types[key] = t
	}
	return t, err
}

func parseName(name, form string) (typeName, error) {
	m := nameSyntax().FindStringSubmatch(name)
	if m == nil {
		return typeName{}, fmt.Errorf("%.80q is not a type name of the form package/%s/Name", name, form)
	}
	if m[2] != "" {
		form = m[2]
	}
	return typeName{m[1], form, m[3], m[4]}, nil
}

func (r *Registry) load(n typeName) (*Type, error) {
	name := n.String()
	switch {
	case r.types[name] != nil:
		return r.types[name], nil
	case slices.Contains(r.loading, name):
		return nil, fmt.Errorf("%s contains itself", name)
	case len(r.loading) > maxDepth:
		return nil, fmt.Errorf("%s nests messages deeper than the limit of %d", r.loading[0], maxDepth)
	}
	r.loading = append(r.loading, name)
	defer func() { r.loading = r.loading[:len(r.loading)-1] }()

	s, err := r.section(n)
	if err != nil {
		return nil, err
	}
	t, err := parse(name, s, func(nested string) (*Type, error) {
		if !strings.Contains(nested, "/") {
			nested = n.pkg + "/" + nested
		}
		inner, err := parseName(nested, "msg")
		if err != nil {
			return nil, err
		}
		return r.load(inner)
	})
	if err == nil {
		r.types[name] = t
	}
	return t, err
}

// written lists the suffixes of the messages that each form of file spells out.
var written = map[string][]string{
	"msg":    {""},
	"srv":    {"_Request", "_Response"},
	"action": {"_Goal", "_Result", "_Feedback"},
}

// derived holds, by form and suffix, the types that ROS 2 builds around the written ones.
// $ is the name of the service or action.
var derived = map[string]string{
	"srv":       serviceOf("$"),
	"srv_Event": eventOf("$"),
	"action": "$_Goal goal;$_Result result;$_Feedback feedback;" +
		"$_SendGoal send_goal_service;$_GetResult get_result_service;$_FeedbackMessage feedback_message",
	"action_SendGoal":           serviceOf("$_SendGoal"),
	"action_SendGoal_Request":   goalID + ";$_Goal goal",
	"action_SendGoal_Response":  "bool accepted;builtin_interfaces/Time stamp",
	"action_SendGoal_Event":     eventOf("$_SendGoal"),
	"action_GetResult":          serviceOf("$_GetResult"),
	"action_GetResult_Request":  goalID,
	"action_GetResult_Response": "int8 status;$_Result result",
	"action_GetResult_Event":    eventOf("$_GetResult"),
	"action_FeedbackMessage":    goalID + ";$_Feedback feedback",
}

const goalID = "unique_identifier_msgs/UUID goal_id"

func serviceOf(name string) string {
	return name + "_Request request_message;" + name + "_Response response_message;" + name + "_Event event_message"
}

func eventOf(name string) string {
	return "service_msgs/ServiceEventInfo info;" + name + "_Request[<=1] request;" + name + "_Response[<=1] response"
}

func (r *Registry) section(n typeName) (section, error) {
	sections, err := r.sections(n)
	if err != nil {
		return section{}, err
	}
	if i := slices.Index(written[n.form], n.suffix); i >= 0 {
		return sections[i], nil
	}
	fields, ok := derived[n.form+n.suffix]
	if !ok {
		return section{}, fmt.Errorf("unknown type %s", n)
	}
	n.suffix = ""
	s := section{Pos: sections[0].Pos}
	for field := range strings.SplitSeq(strings.ReplaceAll(fields, "$", n.String()), ";") {
		s.add(s.Line, field)
	}
	return s, nil
}

// sections returns the messages that the file of n spells out, in the order of written.
func (r *Registry) sections(n typeName) ([]section, error) {
	name := n.file()
	if sections := r.files[name]; sections != nil {
		return sections, nil
	}
	file, text, err := r.read(n)
	if err != nil {
		return nil, err
	}
	r.files[name], err = n.split(file, string(text))
	return r.files[name], err
}

func (n typeName) split(file, text string) ([]section, error) {
	suffixes := written[n.form]
	if filepath.Ext(file) != idlExtension {
		sections := splitSections(file, text)
		if len(sections) != len(suffixes) {
			return nil, sections[len(sections)-1].Errorf("%s has %d `---` lines, but this has %d",
				formNames[n.form], len(suffixes)-1, len(sections)-1)
		}
		return sections, nil
	}
	structs, err := translateIDL(file, text)
	if err != nil {
		return nil, err
	}
	var sections []section
	for _, suffix := range suffixes {
		s := structs[n.base+suffix]
		if s == nil {
			return nil, source.Pos{File: file, Line: 1}.Errorf("there is no struct %s", n.base+suffix)
		}
		sections = append(sections, *s)
	}
	return sections, nil
}

const idlExtension = ".idl"

// read returns the first definition of n on the search path.
func (r *Registry) read(n typeName) (file string, text []byte, err error) {
	for _, prefix := range r.prefixes {
		for _, extension := range []string{"." + n.form, idlExtension} {
			file = filepath.Join(prefix, "share", n.pkg, n.form, n.base+extension)
			if _, err := os.Stat(file); err == nil {
				text, err = source.ReadFile(file)
				return file, text, err
			}
		}
	}
	for _, dir := range r.builtIn {
		file = path.Join(dir, n.file())
		if text, err := msgs.Files.ReadFile(file); err == nil {
			return "built-in " + file, text, nil
		}
	}
	return "", nil, r.unknown(n)
}

// unknown explains why there is no definition of n.
func (r *Registry) unknown(n typeName) error {
	var known []string
	add := func(share fs.FS, pkg string) {
		files, _ := fs.Glob(share, pkg+"/*/*") // the pattern is well formed
		for _, file := range files {
			if ext := path.Ext(file); ext == idlExtension || ext == "."+path.Base(path.Dir(file)) {
				known = append(known, strings.TrimSuffix(file, ext))
			}
		}
	}
	for _, prefix := range r.prefixes {
		add(os.DirFS(filepath.Join(prefix, "share")), n.pkg)
	}
	add(msgs.Files, "*")
	if hint := source.Suggest(n.String(), known); hint != "" {
		return fmt.Errorf("unknown type %s%s", n, hint)
	}
	return fmt.Errorf("unknown type %s: it is not built in, and no directory in AMENT_PREFIX_PATH has share/%s; "+
		"source the workspace that installs it", n, n.file())
}
