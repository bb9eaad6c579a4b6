package rosmsg_test

import (
	"bytes"
	"math"
	"slices"
	"testing"
)

// sameAsOneByOne checks a list that is copied in one piece against the same numbers in a wider Go
// type, which are converted one by one.
func sameAsOneByOne[Item int8 | int16 | uint16 | int32 | uint32 | float32](t *testing.T, typeName string, some ...Item) {
	t.Helper()
	typ := must(humble.Message(typeName))
	var exact struct{ Data []Item }
	var wide struct{ Data []float64 }
	exact.Data = slices.Repeat(some, 20)
	for _, item := range exact.Data {
		wide.Data = append(wide.Data, float64(item))
	}
	payload := must(typ.Marshal(nil, exact))
	if want := must(typ.Marshal(nil, wide)); !bytes.Equal(payload, want) {
		t.Errorf("%s is encoded as\n%x, want\n%x", typeName, payload, want)
	}
	var decoded struct{ Data []Item }
	if must(0, typ.Unmarshal(payload, &decoded)); !slices.Equal(decoded.Data, exact.Data) {
		t.Errorf("%s is decoded as %v", typeName, decoded.Data)
	}
	wantError(t, typ.Unmarshal(payload[:len(payload)-1], &decoded), "truncated")
}

func TestLongListsOfNumbers(t *testing.T) {
	sameAsOneByOne[int8](t, "std_msgs/Int8MultiArray", -128, -1, 127)
	sameAsOneByOne[int16](t, "std_msgs/Int16MultiArray", -32768, 258)
	sameAsOneByOne[uint16](t, "std_msgs/UInt16MultiArray", 65535, 258)
	sameAsOneByOne[int32](t, "std_msgs/Int32MultiArray", math.MinInt32, 1)
	sameAsOneByOne[uint32](t, "std_msgs/UInt32MultiArray", math.MaxUint32, 1)
	sameAsOneByOne(t, "std_msgs/Float32MultiArray", 0.1, float32(math.Inf(1)), math.MaxFloat32)
}

func TestALongListThatIsBigEndian(t *testing.T) {
	const noLayout = "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	payload := []byte("\x00\x00\x00\x00" + noLayout + "\x00\x00\x00\x20")
	payload = append(payload, bytes.Repeat([]byte{1, 2}, 0x20)...)
	var decoded struct{ Data []int16 }
	must(0, must(humble.Message("std_msgs/Int16MultiArray")).Unmarshal(payload, &decoded))
	if !slices.Equal(decoded.Data, slices.Repeat([]int16{0x0102}, 0x20)) {
		t.Errorf("decoded %v", decoded.Data)
	}
}

func BenchmarkStructs(b *testing.B) {
	type pose struct {
		Pose struct{ Position struct{ X, Y float64 } }
	}
	for name, message := range map[string]any{
		"sensor_msgs/LaserScan":  &struct{ Ranges []float32 }{slices.Repeat([]float32{1.2345}, 1000)},
		"nav_msgs/OccupancyGrid": &struct{ Data []int8 }{make([]int8, 1000*1000)},
		"nav_msgs/Path":          &struct{ Poses []pose }{make([]pose, 1000)},
	} {
		typ := must(humble.Message(name))
		payload := must(typ.Marshal(nil, message))
		b.Run(name+"/marshal", func(b *testing.B) {
			for b.Loop() {
				must(typ.Marshal(payload[:0], message))
			}
		})
		b.Run(name+"/unmarshal", func(b *testing.B) {
			for b.Loop() {
				must(0, typ.Unmarshal(payload, message))
			}
		})
	}
}
