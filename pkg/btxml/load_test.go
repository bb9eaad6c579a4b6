package btxml_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/btxml"
)

// tickOnce returns the root blackboard after one tick, or the error on the way there.
func tickOnce(def *btxml.Definition, err error) string {
	if err != nil {
		return err.Error()
	}
	tree, err := def.Build("")
	if err == nil {
		_, err = tree.Tick(0)
	}
	if err != nil {
		return err.Error()
	}
	var entries []string
	for _, e := range tree.Blackboard().Entries() {
		entries = append(entries, fmt.Sprintf("%s=%s", e.Key, e.Get().AppendJSON(nil)))
	}
	return strings.Join(entries, " ")
}

func parse(text string) (*btxml.Definition, error) {
	return btxml.Parse("t.xml", text, btxml.Options{})
}

func TestSpellings(t *testing.T) {
	for text, want := range map[string]string{
		`<Script code="x := 1 < 2 && 2 > 1"/>`:                                                              "x=1.0",
		`<Script code="x := 1 &lt; 2 &amp;&amp; 2 &#62; &#x31;"/>`:                                          "x=1.0",
		`<Script code="not_a := 1; x := 1&&not_a"/>`:                                                        "not_a=1 x=1.0",
		`<Script code = 'x := &apos;Küche "北"&apos;' name="ü"></Script >`:                                   `x="Küche \"北\""`,
		"<SetBlackboard\r\n\toutput_key=\"x\" value=\"a\r\nb\"/>\r\n":                                       `x="a\nb"`,
		"\n<?xml version='1.0'?><!DOCTYPE root><!-- <a> -- --><Script code='x := 1'/><!---->":               "x=1",
		`<BehaviorTree><Control ID="Sequence"><Action ID="Script" code="x := 1"/></Control></BehaviorTree>`: "x=1",
	} {
		if got := tickOnce(parse(text)); got != want {
			t.Errorf("%s\ngot %s, want %s", text, got, want)
		}
	}
}

func TestMalformedXML(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "t.xml:1: the file holds no XML element",
		"key: value":                     "t.xml:1: the file holds no XML element",
		"<A>\n<B>\n</A>":                 "t.xml:2: <B> is not closed before </A> on line 3; end it with /> or </B>",
		"<A>\r<B/>\r</C>":                "t.xml:3: </C> does not match <A> on line 1",
		"<A>\n<B/>":                      "t.xml:1: <A> is never closed with </A>",
		"<A/>\n</A>":                     "t.xml:2: </A> closes nothing",
		"<A/>\n<B/>":                     "t.xml:2: <B> comes after the end of <A>; a file has one top element",
		"<A>\n<B\n<C/></A>":              "t.xml:2: <B is never closed with > or />",
		"<A\nx=1/>":                      `t.xml:2: x needs a value in straight quotes: x="..."`,
		"<A x=“1”/>":                     `t.xml:1: x needs a value in straight quotes: x="..."`,
		"<A x='1' x='2'/>":               "t.xml:1: <A> has the attribute x twice",
		"<A x='1/>":                      "t.xml:1: the value of x has no closing quote",
		"<A>\n<B x='1/>\n<C y='2'/></A>": "t.xml:2: the value of x has no closing quote",
		"<A x='1', y='2'/>":              `t.xml:1: unexpected "," in <A>`,
		"<A>\n<!-- <B/></A>":             "t.xml:2: this comment is never closed with -->",
		"<A>\n< B/></A>":                 `t.xml:2: "" is not a tag name`,
		"<A>\n\x00</A>":                  "t.xml:2: the file holds a NUL byte, so it is not UTF-8 text",
		"<root BTCPP_format='5'/>":       `t.xml:1: BTCPP_format is "5"; it must be "4" or "3"`,
		"<root/>":                        "t.xml:1: the file holds no tree",
	} {
		if got := tickOnce(parse(text)); got != want {
			t.Errorf("%q\ngot %s, want %s", text, got, want)
		}
	}
}

func TestSubtreeDialects(t *testing.T) {
	for _, c := range []struct{ format, call, want string }{
		{"4", `<SubTree ID="S" in="{a}" out="{b}"/>`, "a=7 b=7"},
		{"4", `<S in="a" out="{b}"/>`, `a=7 b="a"`},
		{"4", `<SubTree ID="Modelled" out="{b}"/>`, "a=7 b=5"},
		{"3", `<SubTree ID="S" in="a" out="b"/>`, "a=7 b=7"},
		{"", `<SubTree ID="S" in="a" out="b"/>`, "a=7 b=7"},
		{"", `<Action ID="S" in="a" out="b"/>`, "a=7 b=7"},
		{"", `<SubTree ID="S" in="a" out="{b}"/>`, `a=7 b="a"`},
		{"", `<SubTree ID="S"><remap internal="in" external="a"/><remap internal="out" external="b"/></SubTree>`, "a=7 b=7"},
		{"", `<SubTree ID="S" __shared_blackboard="true"/>`, "a=7 in=null out=null"},
		{"", `<SubTreePlus ID="S" in="a" __autoremap="1"/>`, `a=7 out="a"`},
		{"", `<SubTreePlus ID="S" in="${a}" out="{b}"/>`, "a=7 b=7"},
		{"", `<SetBlackboard output_key="{b}" value="${a}"/>`, "a=7 b=7"},
		{"", `<RetryUntilSuccesful num_attempts="1"><Parallel success_threshold="1"><SequenceStar>
			<BlackboardCheckInt value_A="{a}" value_B="7"><Script code="b := 1"/></BlackboardCheckInt></SequenceStar></Parallel></RetryUntilSuccesful>`, "a=7 b=1"},
	} {
		text := fmt.Sprintf(`<root BTCPP_format="%s" main_tree_to_execute="M">
			<BehaviorTree ID="M"><Sequence><Script code="a := 7"/>%s</Sequence></BehaviorTree>
			<BehaviorTree ID="S"><SetBlackboard output_key="out" value="{in}"/></BehaviorTree>
			<BehaviorTree ID="Modelled"><SetBlackboard output_key="out" value="{in}"/></BehaviorTree>
			<TreeNodesModel><SubTree ID="Modelled"><input_port name="in" default="5"/><output_port name="out" default="{c}"/></SubTree></TreeNodesModel>
			</root>`, c.format, c.call)
		if got := tickOnce(parse(text)); got != c.want {
			t.Errorf("format %q, %s\ngot %s, want %s", c.format, c.call, got, c.want)
		}
	}
}

func TestSeveralTreesAndNoMainOne(t *testing.T) {
	def, err := parse(`<root><BehaviorTree ID="One"><AlwaysSuccess/></BehaviorTree><BehaviorTree ID="Two"><AlwaysFailure/></BehaviorTree></root>`)
	if got := tickOnce(def, err); !strings.Contains(got, "choose one of One, Two with the parameter main_tree") {
		t.Errorf("got %s", got)
	}
	if tree, err := def.Build("Two"); err != nil || tree.Root().Tag() != "AlwaysFailure" {
		t.Errorf("got %v, %v", tree, err)
	}
}

func TestIncludes(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("AMENT_PREFIX_PATH", filepath.Join(dir, "other")+":"+filepath.Join(dir, "install"))
	library := func(id, includes string) string {
		return fmt.Sprintf("<root>\n%s<BehaviorTree ID='%s'><Script code='@%[2]s := 1'/></BehaviorTree></root>", includes, id)
	}
	write(t, dir, "lib/a.xml", "\xef\xbb\xbf"+library("A", `<include path="../lib/b.xml"/>`))
	write(t, dir, "lib/b.xml", library("B", ""))
	write(t, dir, "install/share/pkg/trees/c.xml", library("C", ""))
	write(t, dir, "loop.xml", library("L", `<include path="main.xml"/>`))
	write(t, dir, "broken.xml", "<root>")
	if err := os.Symlink("lib", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	const all = `<include path="lib\a.xml"/><include path="link/b.xml"/><include ros_pkg="pkg" path="trees/c.xml"/>`
	for includes, want := range map[string]string{
		all:                                    "A=1 B=1 C=1",
		all + `<include path="loop.xml"/>`:     "loop.xml:2: include cycle: main.xml includes itself through this line",
		`<include path="none.xml"/>`:           "main.xml:1: cannot include none.xml: no such file or directory",
		`<include path="broken.xml"/>`:         "broken.xml:1: <root> is never closed with </root>",
		`<include ros_pkg="no" path="c.xml"/>`: `main.xml:1: the package "no" is not on AMENT_PREFIX_PATH; source the workspace that has it`,
		`<include/>`:                           "main.xml:1: <include> needs the attribute path",
	} {
		path := write(t, dir, "main.xml", "<root>"+includes+"<BehaviorTree ID='M'><Sequence><A/><B/><C/></Sequence></BehaviorTree></root>")
		if got := strings.ReplaceAll(tickOnce(btxml.Load(path, btxml.Options{})), dir+"/", ""); got != want {
			t.Errorf("%s\ngot %s, want %s", includes, got, want)
		}
	}
}
