package verify

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A scenario is a counterexample as a file has it. Replay reads the same keys.
type scenario struct {
	Name         string                `yaml:"name"`
	Tree         string                `yaml:"tree"`
	MainTree     string                `yaml:"main_tree,omitempty"`
	Leaves       []string              `yaml:"leaves,omitempty,flow"`
	Models       []string              `yaml:"models,omitempty,flow"`
	AllowUnknown bool                  `yaml:"allow_unknown,omitempty"`
	Conditions   []string              `yaml:"conditions,omitempty,flow"`
	Blackboard   map[string]*yaml.Node `yaml:"blackboard,omitempty,flow"`
	Size         *int                  `yaml:"unknown_size,omitempty"`
	Ticks        []scenarioTick        `yaml:"ticks"`
}

type scenarioTick struct {
	Halt    bool                `yaml:"halt,omitempty"`
	Answers *yaml.Node          `yaml:"answers,omitempty"`
	Expect  map[string][]string `yaml:"expect,omitempty,flow"`
}

// newScenario ends a path with the expectation that the property holds, so that it fails until the
// tree is mended.
func (m *model) newScenario(p safety, path []move, culprits []int) *scenario {
	s := m.subject
	sc := &scenario{
		Name: p.text, Tree: s.Tree, MainTree: s.MainTree, Leaves: s.Leaves, Models: s.Models,
		AllowUnknown: s.AllowUnknown, Conditions: s.Conditions, Size: m.sketch.example, Blackboard: map[string]*yaml.Node{},
	}
	for key, value := range s.Blackboard {
		sc.Blackboard[key] = valueNode(value)
	}
	for i, mv := range path {
		answers := mv.answers
		if i == len(path)-1 {
			answers = m.withGuardTripped(answers, p.guard)
		}
		sc.Ticks = append(sc.Ticks, scenarioTick{Halt: mv.halt, Answers: m.answersNode(answers)})
	}
	key, labels := "not_running", []string{}
	if p.guard.name == "" {
		key = "not_together"
	}
	for _, id := range culprits {
		labels = append(labels, m.labels[id])
	}
	sc.Ticks[len(path)-1].Expect = map[string][]string{key: labels}
	return sc
}

// withGuardTripped adds an answer for each use of the guard that was not asked.
func (m *model) withGuardTripped(answers []answer, g guard) (all []answer) {
	for _, q := range m.questions {
		if g.asks(q) && !slices.ContainsFunc(answers, func(a answer) bool { return a.question == q.id }) {
			all = append(all, answer{q.id, int32(slices.Index(q.statuses, g.tripped()))})
		}
	}
	return append(all, answers...)
}

// answersNode maps each label to its answer, or to the list of them if it is asked more than once.
func (m *model) answersNode(answers []answer) *yaml.Node {
	mapping, lists := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}, map[string]*yaml.Node{}
	happened := map[int32]bool{}
	for _, a := range answers {
		happened[a.question] = happened[a.question] || a.word > 0
	}
	for _, a := range answers {
		q := m.questions[a.question]
		if q.rare && !happened[a.question] {
			continue
		}
		if lists[q.label] == nil {
			key := new(yaml.Node)
			key.SetString(q.label)
			lists[q.label] = &yaml.Node{Kind: yaml.SequenceNode}
			mapping.Content = append(mapping.Content, key, lists[q.label])
		}
		lists[q.label].Content = append(lists[q.label].Content, &yaml.Node{Kind: yaml.ScalarNode, Value: q.words[a.word]})
	}
	for i, n := range mapping.Content {
		if len(n.Content) == 1 {
			mapping.Content[i] = n.Content[0]
		}
	}
	if len(lists) == 0 {
		return nil
	}
	return mapping
}

// CanSave reports whether the result has a counterexample for Save.
func (r Result) CanSave() bool { return r.scenario != nil }

// Save writes the counterexample as a scenario that `btexec test` replays.
func (r Result) Save(path string) error {
	dir, err := filepath.Abs(filepath.Dir(path))
	relative := func(files ...string) (paths []string) {
		for _, file := range files {
			if strings.Contains(file, "://") {
				paths = append(paths, file)
				continue
			}
			absolute, absErr := filepath.Abs(file)
			rel, relErr := filepath.Rel(dir, absolute)
			paths, err = append(paths, rel), errors.Join(err, absErr, relErr)
		}
		return paths
	}
	sc := *r.scenario
	sc.Tree, sc.Leaves, sc.Models = relative(sc.Tree)[0], relative(sc.Leaves...), relative(sc.Models...)
	text := bytes.NewBufferString("# A counterexample from `btexec verify`. `btexec test` fails it until the tree is mended.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(err, encoder.Encode(sc), encoder.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}
