package source_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/pkg/source"
)

func TestAQuestionMarkInBracketsIsText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "params.yaml")
	if err := os.WriteFile(path, []byte(`[b?c, why??, "q?", is it ?, http://h/p?a=1] # so?`), 0o600); err != nil {
		t.Fatal(err)
	}
	tops, _, err := source.ReadROSYAML(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"b?c", "why??", "q?", "is it ?", "http://h/p?a=1"} {
		if got := tops[0].Content[i].Value; got != want {
			t.Errorf("item %d is %q, not %q", i, got, want)
		}
	}
	if top, err := source.ParseYAML("", []byte("{a: b?c}")); err != nil || top.Content[1].Value != "b?c" {
		t.Errorf("a mapping gives %v, %v", top, err)
	}
	if _, err := source.ParseYAML("", []byte("[a ? b : c]")); err == nil {
		t.Error("a script without quotes was read as a mapping")
	}
}
