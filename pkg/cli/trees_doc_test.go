package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	consoleExample = regexp.MustCompile("(?s)```console\n\\$ btexec (.*?[^\\\\])\n(.*?)```")
	fileExample    = regexp.MustCompile("(?s)```(xml|yaml)\n(.*?)```")
)

func TestTreeAndVerifyPagesShowWhatHappens(t *testing.T) {
	var pages string
	for _, name := range []string{"trees.md", "verify.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
		if err != nil {
			t.Fatal(err)
		}
		pages += strings.ReplaceAll(string(text), "config/pick_and_place.xml", "mission.xml")
	}
	d := newDesk(t, nil)
	commands, files := consoleExample.FindAllStringSubmatch(pages, -1), fileExample.FindAllStringSubmatch(pages, -1)
	if len(commands) == 0 || len(files) == 0 {
		t.Fatal("found no examples")
	}
	for _, example := range commands {
		status := 0
		if strings.HasPrefix(example[2], "refuted") {
			status = 1
		}
		d.expect(strings.ReplaceAll(example[1], "\\\n", ""), status, example[2])
	}
	for _, example := range files {
		if d.write("example", example[2]); example[1] == "xml" {
			d.expect("check example", 0)
		} else {
			d.expect("test example", 1, "still running")
		}
	}
}
