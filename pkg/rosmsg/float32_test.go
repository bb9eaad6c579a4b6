package rosmsg_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/btexec/btexec/pkg/rosmsg"
)

func scanOf(t testing.TB, ranges []float32) (*rosmsg.Type, []byte) {
	t.Helper()
	scan, err := rosmsg.Default().Message("sensor_msgs/msg/LaserScan")
	if err != nil {
		t.Fatal(err)
	}
	payload, err := scan.Marshal(nil, struct{ Ranges []float32 }{ranges})
	if err != nil {
		t.Fatal(err)
	}
	return scan, payload
}

func TestAFloat32IsItsShortestDecimal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ranges := []float32{0, 0.9, -0.05, 1e-30, 3.4e38, 16777216, float32(math.Inf(1))}
	for i := range 20_000 {
		ranges = append(ranges, float32(i)/1000, random.Float32()*30, math.Float32frombits(random.Uint32N(0x7f800000)))
	}
	scan, payload := scanOf(t, ranges)
	message, err := scan.Decode(payload)
	if err != nil {
		t.Fatal(err)
	}
	for i, item := range message.Get("ranges").Items() {
		// Two decimals can be equally short and equally near, so only the lengths are compared.
		got, want := strconv.FormatFloat(item.Float(), 'e', -1, 64), strconv.FormatFloat(float64(ranges[i]), 'e', -1, 32)
		if len(got) != len(want) || float32(item.Float()) != ranges[i] {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkDecodeScan(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	ranges := make([]float32, 1000)
	for i := range ranges {
		ranges[i] = random.Float32() * 30
	}
	scan, payload := scanOf(b, ranges)
	projection := scan.NewProjection()
	if _, err := projection.Add("ranges"); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := projection.Read(payload); err != nil {
			b.Fatal(err)
		}
	}
}
