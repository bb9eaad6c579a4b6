package scenario

import (
	"os"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/source"
)

// maxSteps bounds a scenario with its includes expanded.
const maxSteps = 100_000

// A stepReader reads a list of steps, and those of the files that it includes.
type stepReader struct {
	steps []*step
	read  int           // steps and includes
	open  []os.FileInfo // the files being included, outermost first
}

func readSteps(w *source.Walker, list *yaml.Node) []*step {
	var r stepReader
	r.add(w, list)
	return r.steps
}

func (r *stepReader) add(w *source.Walker, list *yaml.Node) {
	for _, n := range w.Items(list) {
		r.read++
		if r.read > maxSteps {
			w.Errorf(n, "with its includes, the scenario has more than the limit of %d steps", maxSteps)
			return
		}
		switch st := readStep(w, n); {
		case st == nil:
		case st.verb != "include":
			st.included = len(r.open) > 0
			r.steps = append(r.steps, st)
		case st.options["at"] != nil:
			w.Errorf(n, "include takes no `at`; put a `wait` before it")
		default:
			for _, name := range w.Items(st.arg) {
				if w.Err() == nil {
					w.Add(name, r.include(w.Pos(name), source.Beside(w.File, w.Text(name))))
				}
			}
		}
	}
}

// include adds the steps of a file that holds a list of them, by itself or under the key `steps`.
func (r *stepReader) include(from source.Pos, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return from.Errorf("cannot include it: %v", err)
	}
	if slices.ContainsFunc(r.open, func(open os.FileInfo) bool { return os.SameFile(open, info) }) {
		return from.Errorf("%s includes itself", path)
	}
	list, err := source.ReadYAML(path)
	if err != nil {
		return err
	}
	w := &source.Walker{File: path}
	if list.Kind == yaml.MappingNode {
		list = w.Fields(list, "steps")["steps"]
	}
	if len(w.Items(list)) == 0 && w.Err() == nil {
		return from.Errorf("%s has no steps", path)
	}
	r.open = append(r.open, info)
	r.add(w, list)
	r.open = r.open[:len(r.open)-1]
	return w.Err()
}
