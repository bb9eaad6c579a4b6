package tf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

type link struct {
	Header struct {
		Stamp   time.Duration
		FrameID string
	}
	ChildFrameID string
	Transform    struct {
		Translation geometry.Vector
		Rotation    geometry.Quaternion
	}
}

func message(t testing.TB, parent, child string, stamp time.Duration, pose geometry.Pose) []byte {
	l := link{ChildFrameID: child}
	l.Header.Stamp, l.Header.FrameID = stamp, parent
	l.Transform.Translation, l.Transform.Rotation = pose.Position, pose.Orientation
	typ, err := rosmsg.Default().Message("tf2_msgs/TFMessage")
	if err != nil {
		t.Fatal(err)
	}
	payload, err := typ.Marshal(nil, struct{ Transforms []link }{[]link{l}})
	if err != nil {
		t.Fatal(err)
	}
	return payload
}

func near(a, b geometry.Pose) bool {
	return a.Position.Distance(b.Position)+math.Abs(a.Position.Z-b.Position.Z)+a.Orientation.Angle(b.Orientation) < 1e-6
}

func planar(x, y, yaw float64) geometry.Pose {
	return geometry.Pose{Position: geometry.Vector{X: x, Y: y}, Orientation: geometry.Heading(yaw)}
}

func ahead(x float64) geometry.Pose { return planar(x, 0, 0) }

func TestLookupsInARandomTreeAgreeWithItsRoot(t *testing.T) {
	random, b := rand.New(rand.NewPCG(1, 2)), &New().buffer
	inRoot := []geometry.Pose{geometry.Identity}
	for i := 1; i < 40; i++ {
		n := random.NormFloat64
		pose, _ := geometry.Pose{
			Position: geometry.Vector{X: n(), Y: n(), Z: n()}, Orientation: geometry.Quaternion{X: n(), Y: n(), Z: n(), W: n()},
		}.Normalized()
		parent := random.IntN(i)
		inRoot = append(inRoot, inRoot[parent].Apply(pose))
		if err := b.add(message(t, fmt.Sprint(parent), fmt.Sprint(i), 0, pose), i%2 == 0, moment{}); err != nil {
			t.Fatal(err)
		}
	}
	for i := range inRoot {
		for j := range inRoot {
			if got, err := b.lookup(fmt.Sprint(i), fmt.Sprint(j), moment{}); err != nil || !near(inRoot[j].Apply(got), inRoot[i]) {
				t.Fatalf("%d within %d: got %v, %v", i, j, got, err)
			}
		}
	}
}

func TestWhatIsKnown(t *testing.T) {
	const s = time.Second
	type sent struct {
		parent, child string
		stamp         time.Duration
		pose          geometry.Pose
	}
	for name, c := range map[string]struct {
		sent []sent // at the time 100 s
		age  time.Duration
		want string // the x of b within a, or the error
	}{
		"fresh":                {[]sent{{"/a", "b", 100 * s, ahead(1)}}, s, "1.0"},
		"turned":               {[]sent{{"a", "c", 0, planar(5, 0, math.Pi/2)}, {"c", "b", 0, planar(0, 2, 0)}}, 0, "3.0"},
		"silent":               {[]sent{{"a", "b", 0, ahead(1)}}, 2 * s, "from a to b is older than 1s"},
		"stamped long ago":     {[]sent{{"a", "b", 50 * s, ahead(1)}}, 0, "older than 1s"},
		"stamped ahead":        {[]sent{{"a", "b", 200 * s, ahead(1)}}, 2 * s, "older than 1s"},
		"old, but not between": {[]sent{{"map", "a", s, ahead(9)}, {"a", "b", 0, ahead(1)}}, 0, "1.0"},
		"out of order":         {[]sent{{"a", "b", 100 * s, ahead(1)}, {"a", "b", 99 * s, ahead(2)}}, 0, "1.0"},
		"new parent":           {[]sent{{"c", "b", 0, ahead(1)}, {"a", "b", 0, ahead(2)}}, 0, "2.0"},
		"missing":              {[]sent{{"a", "c", 0, ahead(1)}}, 0, `no transform names the frame "b"`},
		"apart":                {[]sent{{"a", "c", 0, ahead(1)}, {"d", "b", 0, ahead(1)}}, 0, "no transform connects b to a"},
		"loop":                 {[]sent{{"a", "b", 0, ahead(1)}, {"b", "a", 0, ahead(1)}}, 0, "form a loop"},
		"NaN":                  {[]sent{{"a", "b", 0, ahead(1)}, {"a", "b", 0, ahead(math.NaN())}}, 0, "not finite"},
		"no rotation":          {[]sent{{"a", "b", 0, geometry.Pose{}}}, 0, "not normalized"},
	} {
		b := &New().buffer
		for _, m := range c.sent {
			_ = b.add(message(t, m.parent, m.child, m.stamp, m.pose), false, moment{ros.Time(100 * s), 0})
		}
		pose, err := b.lookup("b", "a", moment{ros.Time(100*s + c.age), ros.Elapsed(c.age)})
		if got := fmt.Sprintf("%.1f %v", pose.Position.X, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSteadyUseDoesNotAllocate(t *testing.T) {
	f, first, second := New(), message(t, "map", "odom", 0, ahead(1)), message(t, "odom", "base_link", 0, ahead(2))
	var pose geometry.Pose
	allocations := testing.AllocsPerRun(10, func() {
		_, _ = f.add(first, false, moment{}), f.add(second, false, moment{})
		pose, _ = f.Lookup("", "")
	})
	if allocations != 0 || !near(pose, ahead(3)) {
		t.Errorf("got %v with %v allocations", pose, allocations)
	}
}

func FuzzMessage(f *testing.F) {
	f.Add(message(f, "a", "b", time.Second, ahead(1)))
	f.Fuzz(func(t *testing.T, payload []byte) {
		b := &New().buffer
		_ = b.add(payload, true, moment{})
		pose, err := b.lookup("b", "a", moment{})
		q := pose.Orientation
		if err == nil && !(math.Abs(q.X*q.X+q.Y*q.Y+q.Z*q.Z+q.W*q.W-1) < 1e-6) {
			t.Errorf("got %v", pose)
		}
	})
}
