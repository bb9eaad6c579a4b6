package data

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// agrees cuts a text at every row, and reports whether the parts could be read. If so, they must
// give what the whole does.
func agrees(t *testing.T, text string) (inParts bool) {
	parts := cut([]byte(text), 1)
	if len(parts) < 2 {
		return false
	}
	got := parseParts(parts)
	if got == nil {
		return false
	}
	want, err := parsePart([]byte(text))
	if err != nil || len(want) != len(got) {
		t.Fatalf("%q in parts is %v, but whole it is %v, %v", text, got, want, err)
	}
	for _, table := range want {
		if !got[table.key].Equal(table.pieces[0]) {
			t.Fatalf("%s of %q in parts is %v, but whole it is %v", table.key, text, got[table.key], table.pieces[0])
		}
	}
	return true
}

var tables = []string{
	"---\nrows: # all\r\n  - {x: 1}\r\n\r\n  # two\r\n  - x: 2\r\n    y: [3]\r\nlast: 1\r\n",
	"rows:\n- 1\n- |+\n  - text\n\n- 3\n",
	"table:\n  a:\n  - 1\n  - 2\n  b: {x: 1}\nother:\n    c: 1\n    d: 2\n",
}

func TestTablesAreReadInParts(t *testing.T) {
	for _, text := range tables {
		if !agrees(t, text) {
			t.Errorf("%q was read whole", text)
		}
	}
}

func TestPartsMeanWhatTheWholeDoes(t *testing.T) {
	lines := []string{
		"a:", "b:", "c: 1", "- 1", "  - 1", "  - 2", "  - x: 1", "    y: 2", "  x: 1", "  y: 2", "  z:", "  - 'open", "  - shut'", "  - [1,", "  2]",
		"  - |", "    text", "  text", "", "# note", "---", "...", "  ? k", "  : v", "  - &n 1", "  - *n", "  <<: {x: 3}", "  [1]", "  {k: 1}", "\t- 1",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		text := "a:\n"
		for range 2 + random.IntN(4) {
			text += lines[random.IntN(len(lines))] + "\n"
		}
		agrees(t, text)
	}
}

func FuzzParts(f *testing.F) {
	for _, text := range tables {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agrees(t, strings.ToValidUTF8(text, "?")) })
}
