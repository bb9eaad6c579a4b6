package scenario

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/pkg/source"
)

// Find returns the given files, and the scenarios at any depth in the given directories: their
// YAML files, except those that another one uses, such as its leaves or the steps that it includes.
// Misnamed are the files that were passed over for their names, but look like scenarios.
func Find(paths ...string) (scenarios, misnamed []string, err error) {
	for _, root := range paths {
		if located, err := source.Locate(root); err == nil { // reading it reports the error
			root = located
		}
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			scenarios = append(scenarios, root)
			continue
		}
		f := finder{seen: map[string]bool{}, used: map[string]bool{}}
		if err := f.walk(root); err != nil {
			return nil, nil, source.Pos{File: root}.Errorf("%v", err)
		}
		found := slices.DeleteFunc(f.parts, func(path string) bool { return f.used[realPath(path)] })
		found = slices.Sorted(slices.Values(append(found, f.scenarios...)))
		if len(found) == 0 {
			return nil, nil, source.Pos{File: root}.Errorf("the directory has no .yaml file with a scenario")
		}
		scenarios, misnamed = append(scenarios, found...), append(misnamed, f.misnamed...)
	}
	return scenarios, misnamed, nil
}

// A finder sorts the files in a directory.
type finder struct {
	scenarios []string
	parts     []string // YAML files that name no tree
	misnamed  []string
	seen      map[string]bool // directories, by realPath, since links may form a cycle
	used      map[string]bool // the files that others name, by realPath
}

func (f *finder) walk(dir string) error {
	if f.seen[realPath(dir)] {
		return nil
	}
	f.seen[realPath(dir)] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err == nil && info.IsDir():
			if err := f.walk(path); err != nil {
				return err
			}
		case isYAML(path):
			f.addYAML(path)
		case err == nil && looksLikeScenario(path, info):
			f.misnamed = append(f.misnamed, path)
		}
	}
	return nil
}

func (f *finder) addYAML(path string) {
	top, err := source.ReadYAML(path)
	if err == nil {
		f.noteUses(path, top)
	}
	if err == nil && hasKey(top, "tree") && (hasKey(top, "steps") || hasKey(top, "ticks")) {
		f.scenarios = append(f.scenarios, path)
	} else {
		f.parts = append(f.parts, path) // if nothing uses it, running it will say what is wrong
	}
}

// noteUses notes the YAML files that are named anywhere under n.
func (f *finder) noteUses(file string, n *yaml.Node) {
	if isYAML(n.Value) {
		if used := realPath(source.Beside(file, n.Value)); used != realPath(file) {
			f.used[used] = true
		}
	}
	for _, item := range n.Content {
		f.noteUses(file, item)
	}
}

func hasKey(mapping *yaml.Node, name string) bool {
	for key := range new(source.Walker).Entries(mapping) {
		if key.Value == name {
			return true
		}
	}
	return false
}

func isYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// A scenario's first line is one of its keys or a comment, and it has steps.
var scenarioText = lazy.Regexp(`(?ms)\A\W*(#|name:|tree:).*^steps:`)

func looksLikeScenario(path string, info os.FileInfo) bool {
	if !info.Mode().IsRegular() || info.Size() > 1<<20 || filepath.Ext(path) == ".md" {
		return false
	}
	text, err := source.ReadFile(path)
	return err == nil && scenarioText().Match(text)
}

// realPath gives all the names of a file one spelling.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	absolute, _ := filepath.Abs(path)
	return absolute
}
