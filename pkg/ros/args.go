package ros

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.uber.org/zap/zapcore"

	"github.com/btexec/btexec/pkg/source"
)

// Args are a command line's ROS arguments. The zero value is none.
type Args struct {
	// Enclave is the security enclave given with -e, or "".
	Enclave string

	identities []remap // of __node and __ns
	remaps     []remap
	overrides  []override
	levels     map[string]zapcore.Level // by logger; "" is the default
	noRosout   bool
	noConsole  bool
}

// flagsWithValue are the ROS arguments that are followed by another.
var flagsWithValue = map[string]func(*Args, string) error{
	"-r":            (*Args).addRemap,
	"--remap":       (*Args).addRemap,
	"-p":            (*Args).addParam,
	"--param":       (*Args).addParam,
	"--params-file": (*Args).addParamsFile,
	"-e":            (*Args).setEnclave,
	"--enclave":     (*Args).setEnclave,
	"--log-level":   (*Args).addLogLevel,
	// These two configure rcl's external logging library, which has no counterpart here.
	"--log-config-file": func(*Args, string) error { return nil },
	"--log-file-name":   func(*Args, string) error { return nil },
}

var switches = map[string]func(*Args){
	"--enable-rosout-logs":        func(a *Args) { a.noRosout = false },
	"--disable-rosout-logs":       func(a *Args) { a.noRosout = true },
	"--enable-stdout-logs":        func(a *Args) { a.noConsole = false },
	"--disable-stdout-logs":       func(a *Args) { a.noConsole = true },
	"--enable-external-lib-logs":  func(*Args) {},
	"--disable-external-lib-logs": func(*Args) {},
	"--ros-args":                  func(*Args) {},
}

// ParseArgs takes everything between each --ros-args and the next -- out of a command line, reads
// the parameter files that it names, and returns the other arguments.
func ParseArgs(argv []string) (args Args, rest []string, err error) {
	inside := false
	for i := 0; i < len(argv); i++ {
		arg := argv[i]
		switch inside = inside || arg == "--ros-args"; {
		case !inside:
			rest = append(rest, arg)
		case arg == "--":
			inside = false
		case switches[arg] != nil:
			switches[arg](&args)
		case flagsWithValue[arg] == nil:
			return Args{}, nil, unknownArg(arg)
		case i+1 == len(argv):
			return Args{}, nil, fmt.Errorf("%s needs a value", arg)
		default:
			i++
			if err := flagsWithValue[arg](&args, argv[i]); arg == "--params-file" && err != nil {
				return Args{}, nil, err
			} else if err != nil {
				return Args{}, nil, fmt.Errorf("%s %q: %w", arg, argv[i], err)
			}
		}
	}
	return args, rest, nil
}

func unknownArg(arg string) error {
	hint := "; put -p before a parameter and -r before a remapping"
	if !strings.Contains(arg, ":=") {
		known := slices.AppendSeq(slices.Collect(maps.Keys(flagsWithValue)), maps.Keys(switches))
		hint = cmp.Or(source.Suggest(arg, known), "; other arguments go before --ros-args")
	}
	return fmt.Errorf("unknown ROS argument %q%s", arg, hint)
}

// splitRule takes `[node:]left:=right` apart.
func splitRule(rule string) (node, left, right string, err error) {
	left, right, ok := strings.Cut(rule, ":=")
	if !ok || left == "" {
		return "", "", "", errors.New("expected NAME:=VALUE")
	}
	if name, after, ok := strings.Cut(left, ":"); ok && !strings.HasPrefix(after, "//") {
		return name, after, right, checkNodeName(name)
	}
	return "", left, right, nil
}

func (a *Args) addRemap(rule string) error {
	node, from, to, err := splitRule(rule)
	if err != nil {
		return err
	}
	switch from {
	case "__node", "__name":
		a.identities = append(a.identities, remap{node: node, from: "__node", to: to})
		return checkNodeName(to)
	case "__ns":
		if len(to) > 1 {
			to = strings.TrimSuffix(to, "/")
		}
		a.identities = append(a.identities, remap{node: node, from: from, to: to})
		return checkNamespace(to)
	}
	r := remap{node: node, from: from, to: to}
	if name, ok := strings.CutPrefix(from, "rostopic://"); ok {
		r.kind, r.from = topicName, name
	} else if name, ok := strings.CutPrefix(from, "rosservice://"); ok {
		r.kind, r.from = serviceName, name
	}
	a.remaps = append(a.remaps, r)
	return cmp.Or(CheckName(r.from), CheckName(r.to))
}

func (a *Args) addParam(rule string) error {
	node, name, text, err := splitRule(rule)
	if err != nil {
		return err
	}
	value, err := ParseParam(text)
	if err != nil {
		return err
	}
	a.overrides = append(a.overrides, override{nodes: "/**/" + cmp.Or(node, "*"), Setting: Setting{Name: name, Value: value}})
	return nil
}

// Set gives a parameter its first value, as a last -p would.
func (a *Args) Set(s Setting) {
	a.overrides = append(slices.Clip(a.overrides), override{nodes: "/**", Setting: s})
}

// SetDefault gives a parameter its first value, unless the arguments give it another.
func (a *Args) SetDefault(s Setting) {
	a.overrides = slices.Insert(slices.Clip(a.overrides), 0, override{nodes: "/**", Setting: s})
}

func (a *Args) setEnclave(name string) error {
	a.Enclave = name
	if checkNamespace(name) != nil {
		return errors.New("an enclave is named like a namespace, such as /robot/executor")
	}
	return nil
}

func (a *Args) addLogLevel(rule string) error {
	logger, name, ok := strings.Cut(rule, ":=")
	if !ok {
		logger, name = "", rule
	}
	level, ok := map[string]zapcore.Level{
		"debug": zapcore.DebugLevel, "unset": zapcore.InfoLevel, "info": zapcore.InfoLevel,
		"warn": zapcore.WarnLevel, "error": zapcore.ErrorLevel, "fatal": zapcore.DPanicLevel,
	}[strings.ToLower(name)]
	if !ok {
		return errors.New("the level must be debug, info, warn, error or fatal")
	}
	if a.levels == nil {
		a.levels = map[string]zapcore.Level{}
	}
	a.levels[logger] = level
	return nil
}

// level returns the level of a logger, or that of its nearest ancestor that has one.
func (a *Args) level(logger string) zapcore.Level {
	for {
		if level, ok := a.levels[logger]; ok || logger == "" {
			return level
		}
		logger = logger[:max(strings.LastIndex(logger, "."), 0)]
	}
}
