package btxml_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// chain returns trees T0 to Tn, in each of which body calls the next as %[1]s, and the last is leaf.
func chain(n int, body, leaf string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "<BehaviorTree ID='T%d'>%s</BehaviorTree>\n", i, fmt.Sprintf(body, fmt.Sprintf("<SubTree ID='T%d'/>", i+1)))
	}
	return fmt.Sprintf("%s<BehaviorTree ID='T%d'>%s</BehaviorTree>", &text, n, leaf)
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	const doubling, leaf = "<Sequence>%[1]s%[1]s</Sequence>", "<AlwaysSuccess/>"
	root := func(trees string) string { return "<root>" + trees + "</root>" }
	for want, text := range map[string]string{
		"nested deeper than the limit of 2000":   strings.Repeat("<Inverter>", 100_000),
		"more elements than the limit of 250000": "<Sequence>" + strings.Repeat("<A/>", bt.MaxNodes),
		"more attributes than the limit of 500":  "<A" + numbered(1000, " a%d=''") + "/>",
		"more than the limit of 250000 nodes":    root(chain(200, doubling, leaf)),
		"16 MiB of tags and attributes":          root(chain(12, doubling, "<Script code='x := 1"+strings.Repeat(" ", 10_000)+"'/>")),
		"MiB of tags and attributes":             root(chain(12, doubling, "<AlwaysSuccess name='"+strings.Repeat("n", 10_000)+"'/>")),
		"2000000 symbols":                        root(chain(14, doubling, "<Script code='x:=1"+strings.Repeat("+1", 400)+"'/>")),
		"symbols in ports and scripts": root(chain(15, doubling, "<A/>") +
			"<TreeNodesModel><Action ID='A'>" + numbered(31, "<input_port name='p%d' default='{x}'/>") + "</Action></TreeNodesModel>"),
		"64 MiB of paths": root(chain(1000, "%s", "<Sequence>"+strings.Repeat("<End/>", 10_000)+"</Sequence>") + "<BehaviorTree ID='End'>" + leaf + "</BehaviorTree>"),
		"more ports than the limit of 500000": root("<BehaviorTree><Sequence>" + strings.Repeat("<T0/>", 20_000) + "</Sequence></BehaviorTree>" +
			chain(0, "", leaf) + "<TreeNodesModel><SubTree ID='T0'>" + numbered(400, "<input_port name='p%d' default='1'/>") + "</SubTree></TreeNodesModel>"),
		"subtrees are nested deeper than":          root(chain(5000, "%s", leaf)),
		"the tree is deeper than the limit":        root(chain(1000, "<Inverter><Inverter>%s</Inverter></Inverter>", leaf)),
		"T8 -> T9 -> ... -> T0":                    root(chain(100, doubling, "<SubTree ID='T0'/>")),
		"together have more than the limit of 100": root(chain(15, doubling, leaf) + numbered(100, "<BehaviorTree ID='R%d'><T0/></BehaviorTree>")),
	} {
		path := write(t, t.TempDir(), "t.xml", text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		found := btxml.Check(path, btxml.Options{})
		runtime.ReadMemStats(&after)
		if !regexp.MustCompile(`t\.xml:\d+: .*` + regexp.QuoteMeta(want)).MatchString(fmt.Sprint(found)) {
			t.Errorf("got %.300v, want %s", fmt.Sprint(found), want)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 200<<20 {
			t.Errorf("%s: refusing it allocated %d MB", want, used>>20)
		}
	}
}

func TestCheckingValuesThatDoubleOftenEnds(t *testing.T) {
	code := "b0 := {x: 1};"
	for i := range 80 {
		code += fmt.Sprintf("b%d := {x: b%d, y: [b%[2]d]};", i+1, i)
	}
	path := write(t, t.TempDir(), "t.xml", `<Sequence><Script code="`+code+` z := b80[b80]; b80.q"/><Log message="x" level="{b80}"/></Sequence>`)
	if found := btxml.Check(path, btxml.Options{}); !strings.Contains(fmt.Sprint(found), `no key "q"`) {
		t.Errorf("got %v", found)
	}
}

func TestAFileThatCannotBeReadIsTriedOnce(t *testing.T) {
	path := write(t, t.TempDir(), "t.xml", "<root>"+strings.Repeat("<include path='none.xml'/>\n", 100)+"</root>")
	if found := btxml.Check(path, btxml.Options{}); len(found) != 1 {
		t.Errorf("got %v", found)
	}
}

func FuzzCheck(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.xml")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(expectation.ReplaceAllString(string(text), ""))
	}
	f.Add("<?xml version='1.0'?><!DOCTYPE a [<!x>]><a b='&#x41;&lt;&'><![CDATA[]]></a>")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") {
			t.Skip("it could name any file")
		}
		def, err := btxml.Parse("t.xml", text, btxml.Options{Nodes: testNodes(), AllowUnknown: len(text)%2 == 0})
		var tree *bt.Tree
		if err == nil {
			tree, err = def.Build("")
		}
		found := btxml.Findings(err)
		if err == nil {
			found = def.Advice(tree, nil)
			_, _ = tree.Tick(0) // an abort will do, a panic will not
		}
		for _, f := range found {
			if f.File != "t.xml" || f.Line < 1 {
				t.Errorf("a finding with no place: %v", f)
			}
		}
	})
}

// BenchmarkLoad goes from text to a tree that is ready to tick.
func BenchmarkLoad(b *testing.B) {
	opts := btxml.Options{Nodes: testNodes()}
	for _, shape := range []struct{ name, format string }{
		{"plain", "<AlwaysSuccess/>%.0s\n"},
		{"ports", `<Move name="step %[1]s" x="{x%[1]s}"/>` + "\n"},
		{"scripts", `<Script code="x%[1]s := %[1]s" _skipIf="a &lt; 1"/>` + "\n"},
		{"subtrees", `<SubTree ID="S" x="%s"/>` + "\n"},
	} {
		for _, count := range []int{1_000, 10_000, 100_000} {
			var body strings.Builder
			for i := range count {
				fmt.Fprintf(&body, shape.format, fmt.Sprint(i))
			}
			text := `<root BTCPP_format="4" main_tree_to_execute="M"><BehaviorTree ID="M"><Sequence>` + body.String() +
				`</Sequence></BehaviorTree><BehaviorTree ID="S"><Move x="{x}"/></BehaviorTree></root>`
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					def, err := btxml.Parse("t.xml", text, opts)
					if err == nil {
						_, err = def.Build("")
					}
					if err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/element")
			})
		}
	}
}
