package examples

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/cli"
)

var update = flag.Bool("update", false, "write the output of each command into its page")

var (
	codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	// A block is a file if its first line is a comment with the file's name.
	fileName = regexp.MustCompile(`^(?:#|<!--) (\S+\.\w+)(, continued)?(?: -->)?\n`)
)

// follow does what a reader of a page would: in an empty directory it saves each file and runs each
// command. It returns the files as they are at the end.
func follow(t *testing.T, page string) map[string]string {
	path := filepath.Join(top, page)
	text := read(t, path)
	t.Chdir(t.TempDir())
	files, commands := map[string]string{}, 0
	followed := codeBlock.ReplaceAllStringFunc(text, func(block string) string {
		parts := codeBlock.FindStringSubmatch(block)
		language, body := parts[1], parts[2]
		if name := fileName.FindStringSubmatch(body); name != nil {
			save(t, files, name[1], body[len(name[0]):], name[2] != "")
		}
		if language != "console" {
			return block
		}
		commands++
		got := runCommands(t, body)
		if got != body && !*update {
			t.Errorf("%s shows\n%sbut it is\n%s", page, body, got)
		}
		return "```console\n" + got + "```"
	})
	if commands == 0 {
		t.Errorf("%s has no command", page)
	}
	if *update {
		must(t, os.WriteFile(path, []byte(followed), 0o600))
	}
	return files
}

func save(t *testing.T, files map[string]string, name, text string, continued bool) {
	if continued {
		text = files[name] + "\n" + text
	}
	files[name] = text
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, []byte(text), 0o600))
}

// runCommands returns a console block with the output that its commands really have.
func runCommands(t *testing.T, block string) string {
	var out strings.Builder
	for line := range strings.Lines(block) {
		if args, ok := strings.CutPrefix(line, "$ btexec "); ok {
			out.WriteString(line)
			cli.App{}.Execute(t.Context(), strings.Fields(args), &out, &out)
		}
	}
	return out.String()
}

func TestTheTutorialBuildsTheExample(t *testing.T) {
	files := follow(t, "docs/tutorial.md")
	if len(files) < 10 {
		t.Errorf("the tutorial has only %d files", len(files))
	}
	for name, text := range files {
		if shipped := read(t, filepath.Join(warehouse, name)); shipped != text {
			t.Errorf("the tutorial's %s is\n%sbut the example's is\n%s", name, text, shipped)
		}
	}
}

func TestTheRecipesWork(t *testing.T) {
	follow(t, "docs/cookbook.md")
	if page := read(t, filepath.Join(top, "docs/cookbook.md")); strings.Contains(page, "\nFAIL ") || strings.Contains(page, "\nERROR ") {
		t.Error("a recipe's scenario does not pass")
	}
}
