package cli

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btexec/btexec/internal/lang/infer"
	"github.com/btexec/btexec/internal/runtime/data"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// missionFlags tell a command that runs no node what a node would be given.
type missionFlags struct {
	paramsFiles, dataFiles []string
	node                   string
	set                    settings
}

// A mission is what those flags say.
type mission struct {
	executor.Source
	blackboard data.Entries
	supplied   map[string]script.Value // by a served goal; each a sample of its type, or none
}

func addDataFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVar(files, "data", nil, "a data `file`, or a directory of them; may be repeated")
}

func addMissionFlags(cmd *cobra.Command) *missionFlags {
	f := &missionFlags{set: addSetFlag(cmd)}
	addDataFlag(cmd, &f.dataFiles)
	cmd.Flags().StringArrayVar(&f.paramsFiles, "params-file", nil, "take files and entries from this ROS parameter `file`; may be repeated")
	cmd.Flags().StringVar(&f.node, "node", "/"+executor.DefaultName, "the `name` of the node whose parameters those are")
	return f
}

// read returns a mission that is usable even with an error, which holds every fault found.
// As for `run`, the command line wins over the parameter files.
func (f *missionFlags) read() (mission, error) {
	m := mission{supplied: map[string]script.Value{}}
	var errs source.Errors
	var entries []ros.Setting
	given, err := ros.ReadParamsFiles(f.node, f.paramsFiles...)
	errs.Add(source.Pos{}, err)
	for _, s := range given {
		if err := m.take(s); err != nil {
			errs.Addf(s.Pos, "parameter %s: %v", s.Name, err)
		} else if strings.HasPrefix(s.Name, "blackboard.") {
			entries = append(entries, s)
		}
	}
	if len(f.dataFiles) > 0 {
		m.DataFiles = f.dataFiles
	}
	m.blackboard, err = data.Load(m.DataFiles)
	errs.Add(source.Pos{}, err)
	for _, s := range entries {
		m.blackboard.Override(strings.TrimPrefix(s.Name, "blackboard."), ros.ValueOfParam(s.Value))
	}
	for _, key := range slices.Sorted(maps.Keys(f.set)) {
		m.blackboard.Override(key, f.set[key])
	}
	return m, errs.Err()
}

// take notes a parameter, if it is one that matters without a node.
func (m *mission) take(s ros.Setting) (err error) {
	switch s.Name {
	case "tree_file":
		m.TreeFile, err = textOf(s.Value)
	case "main_tree":
		m.MainTree, err = textOf(s.Value)
	case "leaves_files":
		m.LeavesFiles, err = filesOf(s.Value)
	case "data_files":
		m.DataFiles, err = filesOf(s.Value)
	case "serve.type":
		err = m.takeGoalType(s.Value)
	}
	if key, isSet := strings.CutPrefix(s.Name, "serve.set."); isSet {
		m.supplied[key] = script.Value{}
	}
	if fault, unusable := s.Value.(error); unusable && (err != nil || strings.HasPrefix(s.Name, "blackboard.")) {
		return fault
	}
	return err
}

func (m *mission) takeGoalType(value any) error {
	name, err := textOf(value)
	if name == "" {
		return err
	}
	action, err := rosmsg.Default().Action(name)
	if err != nil {
		return err
	}
	goal := infer.Samples{}.Message(action.Goal)
	for _, field := range goal.Shape().Fields {
		if _, isSet := m.supplied[field]; !isSet {
			m.supplied[field] = goal.Get(field)
		}
	}
	return nil
}

func textOf(value any) (string, error) {
	text, ok := value.(string)
	if !ok {
		return "", errors.New("it takes text")
	}
	return text, nil
}

func filesOf(value any) ([]string, error) {
	files, isList := value.([]string)
	if !isList {
		file, err := textOf(value)
		if err != nil {
			return nil, errors.New("it takes a list of texts")
		}
		files = []string{file}
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" }), nil
}

// trees returns the files on the command line, or else the parameter tree_file.
func (m mission) trees(args []string) ([]string, error) {
	switch {
	case len(args) > 0:
		return args, nil
	case m.TreeFile == "":
		return nil, errors.New("name a tree file, or a --params-file that sets tree_file")
	}
	return []string{m.TreeFile}, nil
}

// complete fills in what the command line has left open, and returns the one tree file.
func (m mission) complete(args []string, nodes *nodeFlags, mainTree *string) (string, error) {
	if len(nodes.leaves) == 0 {
		nodes.leaves = m.LeavesFiles
	}
	*mainTree = cmp.Or(*mainTree, m.MainTree)
	trees, err := m.trees(args)
	if err != nil {
		return "", err
	}
	return trees[0], nil
}

// fixedEntries returns the entries that no served goal overwrites.
func (m mission) fixedEntries() data.Entries {
	fixed := maps.Clone(m.blackboard)
	maps.DeleteFunc(fixed, func(key string, _ script.Value) bool {
		_, supplied := m.supplied[key]
		return supplied
	})
	return fixed
}
