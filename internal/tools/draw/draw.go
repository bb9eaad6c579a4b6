// Package draw writes a tree's shape as text, as a Mermaid flowchart or as Graphviz DOT.
package draw

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/btexec/btexec/pkg/bt"
)

// Text writes one line for each node, indented with box-drawing characters.
func Text(w io.Writer, tree *bt.Tree) error {
	out := bufio.NewWriter(w)
	var visit func(n *bt.Node, branch, indent string)
	visit = func(n *bt.Node, branch, indent string) {
		fmt.Fprintln(out, branch+strings.Join(label(n), " "))
		for i := range n.NumChildren() {
			if i < n.NumChildren()-1 {
				visit(n.Child(i), indent+"├─ ", indent+"│  ")
			} else {
				visit(n.Child(i), indent+"└─ ", indent+"   ")
			}
		}
	}
	visit(tree.Root(), "", "")
	return out.Flush()
}

var shapes = [...]struct{ open, close, dot string }{
	bt.KindAction:    {"[", "]", "shape=box"},
	bt.KindCondition: {"([", "])", "shape=ellipse"},
	bt.KindControl:   {"{{", "}}", "shape=hexagon"},
	bt.KindDecorator: {"[/", `\]`, "shape=trapezium"},
	bt.KindSubTree:   {"[[", "]]", "shape=box, peripheries=2"},
}

// Mermaid writes a flowchart.
func Mermaid(w io.Writer, tree *bt.Tree) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "flowchart TD")
	for n := range tree.Nodes() {
		lines, shape := label(n), shapes[n.Manifest().Kind]
		for i, line := range lines {
			lines[i] = mermaidEscapes.Replace(line)
		}
		fmt.Fprintf(out, "  n%d%s\"%s\"%s\n", n.ID(), shape.open, strings.Join(lines, "<br>"), shape.close)
		if n.Parent() != nil {
			fmt.Fprintf(out, "  n%d --> n%d\n", n.Parent().ID(), n.ID())
		}
	}
	return out.Flush()
}

// mermaidEscapes covers what Mermaid reads as HTML, Markdown, mathematics or a directive.
var mermaidEscapes = func() *strings.Replacer {
	var pairs []string
	for _, c := range "\"#%&<>`*$\\;:" {
		pairs = append(pairs, string(c), fmt.Sprintf("#%d;", c))
	}
	return strings.NewReplacer(pairs...)
}()

// DOT writes a Graphviz graph that keeps the children in order.
func DOT(w io.Writer, tree *bt.Tree) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "digraph {\n  ordering=out")
	for n := range tree.Nodes() {
		fmt.Fprintf(out, "  n%d [label=\"%s\", %s]\n", n.ID(), dotEscapes.Replace(strings.Join(label(n), "\n")), shapes[n.Manifest().Kind].dot)
		if n.Parent() != nil {
			fmt.Fprintf(out, "  n%d -> n%d\n", n.Parent().ID(), n.ID())
		}
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;")

// label returns a node's tag, its name if it has one, and its attributes, each as one printable line.
func label(n *bt.Node) []string {
	lines := []string{word(n.Tag())}
	id, _ := n.Attr("ID")
	if name := n.Name(); name != n.Tag() && name != id {
		lines = append(lines, strconv.Quote(name))
	}
	for _, a := range n.Attrs() {
		lines = append(lines, word(a.Name)+"="+word(strings.Join(strings.Fields(a.Value), " ")))
	}
	return lines
}

// word quotes text that is not one printable word.
func word(text string) string {
	if text == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
