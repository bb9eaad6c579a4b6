package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/source"
)

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if _, err := source.ReadFile(path); err == nil || err.Error() != path+": no such file or directory" {
		t.Errorf("missing file: %v", err)
	}
	for name, data := range map[string]string{"UTF-8": "é", "BOM": "\xef\xbb\xbfé", "UTF-16": "\xff\xfe\xe9\x00"} {
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		if text, err := source.ReadFile(path); string(text) != "é" || err != nil {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
	if err := os.Truncate(path, source.MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := source.ReadFile(path); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("large file: %v", err)
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"Sequence", "Inverter", "Sleep", "x"}
	for name, want := range map[string]string{
		"inverter": `; did you mean "Inverter"?`, "Seqeunce": `; did you mean "Sequence"?`, "Navigate": "", "y": "",
	} {
		if got := source.Suggest(name, known); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
