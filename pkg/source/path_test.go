package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/pkg/source"
)

func TestFilesInPackagesAndDirectories(t *testing.T) {
	prefix := t.TempDir()
	t.Setenv("AMENT_PREFIX_PATH", t.TempDir()+string(filepath.ListSeparator)+prefix)
	dir := filepath.Join(prefix, "share", "robot", "leaves")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"b.yaml", "a.yml", "notes.md", ".#b.yaml"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := source.YAMLFiles([]string{"package://robot/leaves", "other.yaml"})
	if got, want := fmt.Sprint(files), fmt.Sprintf("[%s/a.yml %[1]s/b.yaml other.yaml]", dir); got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, err := source.YAMLFiles([]string{"package://robot"}); fmt.Sprint(err) != "package://robot: the directory has no .yaml file" {
		t.Errorf("got %v", err)
	}
	for path, want := range map[string]string{
		"package://robot/leaves/b.yaml":                             "b.yaml",
		"file://" + dir + "/b.yaml":                                 "b.yaml",
		source.Beside("package://robot/tree.xml", "leaves/a.yml"):   "a.yml",
		source.Beside("x/tree.xml", "package://robot/leaves/a.yml"): "a.yml",
		"package://robt/a.yaml":                                     `package://robt/a.yaml: the package "robt" is not on AMENT_PREFIX_PATH; did you mean "robot"?`,
	} {
		if text, err := source.ReadFile(path); string(text) != want && fmt.Sprint(err) != want {
			t.Errorf("%s: got %q, %v; want %s", path, text, err, want)
		}
	}
}
