package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/cli"
)

func TestTestCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"tree.xml":      "<Fallback>\n<Sleep msec=\"60000\"/>\n<AlwaysFailure/>\n</Fallback>",
		"ok/sleep.yaml": "tree: ../tree.xml\nsteps: [{expect_end: SUCCESS, within: 61s}]",
		"hasty.yaml":    "tree: tree.xml\nsteps:\n- expect_end: SUCCESS",
		"typo.yaml":     "tree: tree.xml\nsteps:\n- wiat: 1",
		"plain.xml":     "<Sequence><IsEmergencyStopInactive/><Dock/></Sequence>",
		"empty/readme":  "",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"verify plain.xml --guard IsEmergencyStopInactive --save saved.yaml", 1, "saved"},
		{"test saved.yaml", 1, "still running: Dock"},
		{"test ok", 0, "1 of 1 scenarios passed\n2 of 3 nodes reached\ntree.xml:3: no scenario reached AlwaysFailure\n"},
		{"test ok -v", 0, "Sleep SUCCESS"},
		{"test hasty.yaml ok --junit out.xml", 1, "hasty.yaml:3: expected the run to end in SUCCESS within 1s\n"},
		{"test typo.yaml hasty.yaml", 2, "typo.yaml:3: the step has no known verb"},
		{"test absent.yaml", 2, "absent.yaml: no such file"},
		{"test empty", 2, "empty: the directory has no .yaml file"},
		{"test ok --junit absent/out.xml", 2, "absent/out.xml"},
	} {
		var out bytes.Buffer
		status := cli.App{}.Execute(t.Context(), strings.Fields(c.args), &out, &out)
		if status != c.status || !strings.Contains(out.String(), c.says) {
			t.Errorf("%s: exit status %d, want %d with %q:\n%s", c.args, status, c.status, c.says, &out)
		}
	}
	if junit, _ := os.ReadFile("out.xml"); !bytes.Contains(junit, []byte(`tests="2" failures="1"`)) {
		t.Errorf("out.xml holds %s", junit)
	}
}
