// Package manual runs the examples in the docs of the engine.
package manual

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/cli"
	"github.com/btexec/btexec/pkg/script"
)

var update = flag.Bool("update", false, "write the output of each command into its page")

const root = "../../"

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(root + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func findAll(t *testing.T, pattern, text string) [][]string {
	t.Helper()
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return matches
}

const codeBlock = "(?s)```(\\w+)\n(.*?)```"

// In a console block, tree.xml is the XML block before it.
func TestCommandsPrintWhatThePagesShow(t *testing.T) {
	tree := filepath.Join(t.TempDir(), "tree.xml")
	for _, page := range []string{"docs/nodes.md", "docs/memory-or-reactive.md"} {
		text := read(t, page)
		updated, rest := "", text
		for _, block := range findAll(t, codeBlock, text) {
			if block[1] == "xml" {
				write(t, tree, block[2])
				continue
			}
			command, _, _ := strings.Cut(block[2], "\n")
			args := strings.Fields(strings.TrimPrefix(command, "$ btexec trace tree.xml"))
			var out strings.Builder
			cli.App{}.Execute(t.Context(), append([]string{"trace", tree}, args...), &out, &out)
			got := command + "\n" + out.String()
			if got != block[2] && !*update {
				t.Errorf("%s shows\n%sbut it is\n%s", page, block[2], got)
			}
			before, after, _ := strings.Cut(rest, block[2])
			updated, rest = updated+before+got, after
		}
		if *update {
			write(t, root+page, updated+rest)
		}
	}
}

func TestScriptsHaveTheValuesShown(t *testing.T) {
	record := func(field string, v script.Value) script.Value {
		return script.Record(&script.Shape{Fields: []string{field}}, v)
	}
	for _, row := range findAll(t, "(?m)^\\| `(.+?)` \\| (?:`(.+?)`|error) \\|", read(t, "docs/scripts.md")) {
		vars := script.Vars{}
		vars.Var("pose").Set(record("position", record("x", script.Float(1.5))))
		vars.Var("ranges").Set(script.List(script.Float(2), script.Float(0.5), script.Float(4)))
		program, err := script.Compile(strings.ReplaceAll(row[1], `\|`, "|"), vars)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if value, err := program.Eval(); err == nil {
			got = string(value.AppendJSON(nil))
		}
		if got != row[2] {
			t.Errorf("%s is %q, but the page shows %q", row[1], got, row[2])
		}
	}
}

func TestTheReferenceHasEveryNodeAndPort(t *testing.T) {
	rows := map[string]string{} // the Ports cell, by tag
	for _, row := range findAll(t, `(?m)^\| (.+?) \|(.*?)\|.*\|$`, read(t, "docs/nodes.md")) {
		for tag := range strings.SplitSeq(row[1], ", ") {
			rows[strings.Trim(tag, "`")] += row[2]
		}
	}
	for _, m := range bt.NewRegistry().Manifests() {
		ports, ok := rows[m.Tag]
		if !ok {
			t.Errorf("%s is missing", m.Tag)
		}
		for _, p := range m.Ports {
			want := "`" + p.Name + "`"
			if p.Default != "" {
				want += " (" + p.Default + ")"
			}
			if !strings.Contains(ports, want) {
				t.Errorf("%s lacks %s", m.Tag, want)
			}
		}
	}
}

func TestTheGoCodeIsThatOfTheRunnableExamples(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	examples := squeeze(read(t, "pkg/bt/example_test.go") + read(t, "pkg/btros/example_test.go"))
	for _, block := range findAll(t, codeBlock, read(t, "docs/go-api.md")) {
		if !strings.HasPrefix(block[2], "package main") && !strings.Contains(examples, squeeze(block[2])) {
			t.Errorf("the examples lack\n%s", block[2])
		}
	}
}
