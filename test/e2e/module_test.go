package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

// buildFromManual makes a module outside the checkout from the code in go-api.md, and builds it.
func buildFromManual(t *testing.T) (binary string) {
	t.Helper()
	read := func(path string) string {
		text, err := os.ReadFile(wiretest.Path(t, path))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	var head, declarations string
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("docs/go-api.md"), -1) {
		switch first, _, _ := strings.Cut(block[1], " "); first {
		case "package":
			head = block[1]
		case "//", "type", "var":
			declarations += block[1]
		}
	}
	// The requirements are copied in place of `go mod tidy`, which needs the network.
	const module = "github.com/btexec/btexec"
	mod := strings.Replace(read("go.mod"), module, "myrobot", 1) +
		"require " + module + " v0.0.0\nreplace " + module + " => " + wiretest.Path(t, ".") + "\n"
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": mod, "go.sum": read("go.sum"), "main.go": head + declarations} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	binary = filepath.Join(dir, "myrobot")
	if err := wiretest.BuildAt(dir, binary); err != nil {
		t.Fatal(err)
	}
	return binary
}

func TestAModuleOutsideTheCheckoutBuildsANodeFromTheManual(t *testing.T) {
	if wiretest.ThroughRCL() {
		t.Skip("this is about the Go API, and through rcl it would need all of Nav2's types compiled")
	}
	binary := buildFromManual(t)
	scenario := exec.Command(binary, "test", wiretest.Path(t, "pkg/btros/testdata/mission.yaml"))
	if output, err := scenario.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	tree := filepath.Join(t.TempDir(), "tree.xml")
	const xml = `<ReactiveSequence><IsClear/><Sequence><RunProgram program="true"/><Turn angle="600"/></Sequence></ReactiveSequence>`
	if err := os.WriteFile(tree, []byte(xml), 0o600); err != nil {
		t.Fatal(err)
	}
	each(t, func(t *testing.T, net *wiretest.Net) {
		net.Start(t, wiretest.Build(t, "cmd/simbot"), "--nav2")
		node := net.Start(t, binary, "run", tree, "--ros-args", "-p", "on_finish:=retry")
		node.Expect(t, "Turn sent goal")
		actor.NewOperator(t, net).StopSimbot(true)
		node.Expect(t, `Turn halted: IsClear turned false \(\{Data:true\}\); cancel confirmed`)
	})
}
