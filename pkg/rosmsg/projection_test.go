package rosmsg_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// places returns every path in v with its value.
func places(v script.Value) map[string]script.Value {
	all := map[string]script.Value{}
	var walk func(string, script.Value)
	walk = func(path string, v script.Value) {
		all[strings.TrimPrefix(path, ".")] = v
		for i, item := range v.Items() {
			if v.Kind() == script.KindList {
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			} else {
				walk(path+"."+v.Shape().Fields[i], item)
			}
		}
	}
	walk("", v)
	return all
}

func checkProjection(t *testing.T, typ *rosmsg.Type, payload []byte, want map[string]script.Value) {
	t.Helper()
	p, indexes := typ.NewProjection(), map[string]int{}
	for path := range want {
		indexes[path] = must(p.Add(path))
	}
	must(0, p.Read(payload))
	for path, i := range indexes {
		if got := p.Values()[i]; !got.Equal(want[path]) {
			t.Errorf("%s %s: got %v, want %v", typ.Name, path, got, want[path])
		}
	}
}

func randomValue(random *rand.Rand, f *rosmsg.Field) script.Value {
	var items []script.Value
	switch {
	case f.Array != rosmsg.Single:
		n := f.Len
		if f.Array == rosmsg.Unbounded {
			n = random.IntN(5)
		}
		for range n {
			items = append(items, randomValue(random, f.Item()))
		}
		return script.List(items...)
	case f.Kind == rosmsg.Message:
		for i := range f.Type.Fields {
			items = append(items, randomValue(random, &f.Type.Fields[i]))
		}
		return script.Record(f.Type.Shape, items...)
	case f.Kind == rosmsg.Bool:
		return script.Bool(random.IntN(2) == 0)
	case f.Kind >= rosmsg.String:
		return script.String("abcdefghi"[random.IntN(10):])
	case f.Kind >= rosmsg.Float32:
		return script.Float(float64(random.IntN(1000)) / 8)
	default:
		return script.Int(random.Int64N(128))
	}
}

func TestRandomMessagesDecodeAndProjectToWhatWasSent(t *testing.T) {
	padded := must(rosmsg.NewRegistry("", install(t, map[string]string{
		"p/msg/Odd.msg": "int8 a\nfloat64 b\nint16 c\nstd_msgs/Empty d",
		"p/msg/M.msg":   "string s\nOdd[] odd\nOdd[3] three\nwstring[] w\nfloat64[] f\nint8 last",
	})).Message("p/M"))
	random := rand.New(rand.NewPCG(1, 2))
	for _, typ := range slices.Concat(builtIn(humble, "."), builtIn(jazzy, "jazzy"), slices.Repeat([]*rosmsg.Type{padded}, 20)) {
		for range 10 {
			v := randomValue(random, typ.AsField())
			payload := must(typ.Append(nil, v))
			if got := must(typ.Decode(payload)); !got.Equal(v) {
				t.Fatalf("%s: got %v, want %v", typ.Name, got, v)
			}
			all, want := places(v), map[string]script.Value{}
			paths := slices.Sorted(maps.Keys(all))
			for range 1 + random.IntN(4) {
				path := paths[random.IntN(len(paths))]
				want[path] = all[path]
			}
			checkProjection(t, typ, payload, want)
		}
	}
}

func TestProjectionOfArrays(t *testing.T) {
	typ := must(humble.Message("sensor_msgs/JointState"))
	p := typ.NewProjection()
	must(p.AddLen("name"))
	must(p.Add("name[1]"))
	must(p.Add("effort[0]"))
	for _, c := range [][2]string{
		{"{name: [a, b, c], effort: [4]}", "[3 b 4]"},
		{"{name: [a], effort: [5]}", fmt.Sprint([]script.Value{script.Int(1), {}, script.Int(5)})},
	} {
		must(0, p.Read(must(typ.Append(nil, must(fromYAML(typ, c[0]))))))
		if got := fmt.Sprint(p.Values()); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
	for path, want := range map[string]string{
		"header.stmp": `did you mean "stamp"?`,
		"name.first":  `name is a string[], which has no field "first"`,
		"header[0]":   "has no item [0]",
		"name[-1]":    "has no item [-1]",
	} {
		_, err := typ.Lookup(path)
		wantError(t, err, want)
	}
	_, err := p.AddLen("header")
	wantError(t, err, "not an array")
}

func TestProjectionNoticesTruncationAndDoesNotAllocate(t *testing.T) {
	typ := must(humble.Message("sensor_msgs/BatteryState"))
	p := typ.NewProjection()
	must(p.Add("percentage"))
	must(p.Add("header.frame_id"))
	payload := must(typ.Append(nil, must(fromYAML(typ, "{header: {frame_id: base}, serial_number: x1}"))))
	if n := testing.AllocsPerRun(10, func() { must(0, p.Read(payload)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
	for n := range payload {
		wantError(t, p.Read(payload[:n]), "truncated")
	}
}

func pathOf(poses int) []byte {
	return must(must(humble.Message("nav_msgs/Path")).Append(nil, record("poses", script.List(make([]script.Value, poses)...))))
}

// BenchmarkOneField reads a field of a message of about 100 bytes, and of one of 1 MB.
func BenchmarkOneField(b *testing.B) {
	cloud, path := must(humble.Message("sensor_msgs/PointCloud2")), must(humble.Message("nav_msgs/Path"))
	for _, size := range []int{100, 1 << 20} {
		run := func(typ *rosmsg.Type, field string, payload []byte) {
			b.Run(fmt.Sprintf("%s/%d", field, size), func(b *testing.B) {
				p := typ.NewProjection()
				must(p.Add(field))
				for b.Loop() {
					must(0, p.Read(payload))
				}
			})
		}
		run(cloud, "is_dense", must(cloud.Marshal(nil, struct{ Data []byte }{make([]byte, size-50)})))
		run(path, "header.stamp.sec", pathOf(size/72))
	}
}
