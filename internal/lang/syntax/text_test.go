package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/lang/syntax"
)

var texts = map[string]string{
	"a {b} c": "a <b> c", "{{a}} {{{ b }}}": "{a} {<b>}", "{t['}'].x}": "<t['}'].x>", `{"it's"}`: `<"it's">`,
	"{len({x: {}})}!": "<len({x: {}})>!", "a } b": "a } b", "a {b": "has a { with no }",
}

func TestSplitText(t *testing.T) {
	for text, want := range texts {
		pieces, err := syntax.SplitText(text)
		got := ""
		for _, piece := range pieces {
			if piece.IsExpression {
				piece.Text = "<" + piece.Text + ">"
			}
			got += piece.Text
		}
		if got != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestIsPath(t *testing.T) {
	for text, want := range map[string]bool{
		"a.b": true, "@a[i + 1].b": true, "a[1:]": true, "a": false, "a.b + 1": false, "a[i = 1]": false, "a.b c": false, "f(a).b": false, "1.5": false,
	} {
		if syntax.IsPath(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

// Text whose braces are doubled must come back as it was.
func FuzzSplitText(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = syntax.SplitText(text)
		pieces, err := syntax.SplitText(strings.NewReplacer("{", "{{", "}", "}}").Replace(text))
		if err != nil || text != "" && (len(pieces) != 1 || pieces[0] != syntax.Piece{Text: text}) {
			t.Fatalf("got %v, %v", pieces, err)
		}
	})
}
