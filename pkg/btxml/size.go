package btxml

import (
	"fmt"
	"unicode/utf8"

	"github.com/btexec/btexec/pkg/bt"
)

// A size is what building a tree costs. A symbol, such as a word or an operator in a script, costs
// about 100 bytes however short it is.
type size struct {
	nodes, text, symbols int
	subtrees, paths      int // the bytes of each one's bt.Blackboard.Path, which monitors keep
}

// What an attribute and a port cost besides their text.
const symbolsPerAttr, symbolsPerPort = 2, 1

// The symbols after the first few of a value count several times. The limit then admits very many
// ordinary scripts, and yet a small file cannot fill memory with copies of a long one.
const ordinarySymbols, longFactor = 50, 5

func (z *size) add(other size) {
	z.nodes, z.text, z.symbols = z.nodes+other.nodes, z.text+other.text, z.symbols+other.symbols
	z.subtrees, z.paths = z.subtrees+other.subtrees, z.paths+other.paths
}

// calledAs returns the size of a tree under a SubTree node of that name.
func (z size) calledAs(name string) size {
	z.subtrees++
	z.paths += z.subtrees * (len(name) + len("::12345/"))
	return z
}

func (z *size) addValue(text string) {
	z.text += len(text)
	count, inWord := 0, false
	for _, c := range []byte(text) {
		word := c >= utf8.RuneSelf || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
		if c > ' ' && (!word || !inWord) {
			count++
		}
		inWord = word
	}
	z.symbols += count + (longFactor-1)*max(count-ordinarySymbols, 0)
}

// sizeOf returns the size of one node, without its children.
func (l *loader) sizeOf(s *bt.Spec) size {
	z, known := l.sizes[s.Manifest]
	if !known {
		z = size{nodes: 1, text: len(s.Manifest.Tag), symbols: symbolsPerPort * len(s.Manifest.Ports)}
		for _, p := range s.Manifest.Ports {
			z.addValue(p.Default)
		}
		for _, text := range s.Manifest.Scripts {
			z.addValue(text)
		}
		l.sizes[s.Manifest] = z
	}
	z.text += len(s.Name)
	for _, a := range s.Attrs {
		z.add(size{text: len(a.Name), symbols: symbolsPerAttr})
		z.addValue(a.Value)
	}
	return z
}

// excess names the limit that z is past, when the limits are those of so many trees.
func (z size) excess(trees int) string {
	switch {
	case z.nodes > trees*bt.MaxNodes:
		return fmt.Sprintf("%d nodes", trees*bt.MaxNodes)
	case z.text > trees*maxExpandedText:
		return fmt.Sprintf("%d MiB of tags and attributes", trees*maxExpandedText>>20)
	case z.symbols > trees*maxExpandedSymbols:
		return fmt.Sprintf("%d symbols in ports and scripts", trees*maxExpandedSymbols)
	case z.paths > trees*maxSubtreePaths:
		return fmt.Sprintf("%d MiB of paths to subtrees", trees*maxSubtreePaths>>20)
	}
	return ""
}
