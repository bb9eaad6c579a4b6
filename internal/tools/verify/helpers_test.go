package verify_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/internal/nav2"
	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/internal/tools/verify"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/source"
)

func newCatalog(t testing.TB) *leaves.Catalog {
	t.Helper()
	frames := tf.New()
	catalog, err := executor.NewCatalog(rosmsg.Default(), []executor.Extension{frames.Extension(), nav2.Extension(frames)})
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// undefined is a tree whose leaves nothing defines.
func undefined(path string) verify.Subject {
	return verify.Subject{Tree: path, Vocabulary: verify.Vocabulary{AllowUnknown: true}}
}

func prove(t testing.TB, subject verify.Subject, opts verify.Options) []verify.Result {
	t.Helper()
	results, err := verify.Verify(t.Context(), subject, newCatalog(t), opts)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func replay(t *testing.T, path string) (*verify.Replayed, error) {
	t.Helper()
	top, err := source.ReadYAML(path)
	if err != nil {
		t.Fatal(err)
	}
	return verify.Replay(path, top, newCatalog(t))
}

func saveAndReplay(t *testing.T, r verify.Result, dir string) *verify.Replayed {
	t.Helper()
	path := filepath.Join(dir, "counterexample.yaml")
	if err := r.Save(path); err != nil {
		t.Fatal(err)
	}
	replayed, err := replay(t, path)
	if err != nil {
		t.Fatal(err)
	}
	return replayed
}
