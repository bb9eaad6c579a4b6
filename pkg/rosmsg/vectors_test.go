package rosmsg_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

var humble, jazzy = rosmsg.NewRegistry("humble"), rosmsg.NewRegistry("jazzy")

// must returns v, or panics, which fails the test.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fromYAML(t *rosmsg.Type, text string) (script.Value, error) {
	var node yaml.Node
	if err := yaml.Unmarshal([]byte(text), &node); err != nil {
		return script.Value{}, err
	}
	return t.FromYAML("test.yaml", &node)
}

// A vector is a message and the payload that ROS 2 Humble made of it.
type vector struct {
	typ     *rosmsg.Type
	yaml    string
	payload []byte
}

func vectors() []vector {
	var all []vector
	for line := range bytes.Lines(must(os.ReadFile("testdata/cdr-vectors.jsonl"))) {
		var v struct {
			Type, CDR string
			Value     json.RawMessage
		}
		must(0, json.Unmarshal(line, &v))
		all = append(all, vector{must(humble.Message(v.Type)), string(v.Value), must(hex.DecodeString(v.CDR))})
	}
	return all
}

func TestRecordedVectors(t *testing.T) {
	all := vectors()
	if len(all) != 49 {
		t.Fatalf("read %d vectors, want 49", len(all))
	}
	for _, v := range all {
		t.Run(v.typ.Name, func(t *testing.T) {
			want := must(fromYAML(v.typ, v.yaml))
			if got := must(v.typ.Append(nil, want)); !bytes.Equal(got, v.payload) {
				t.Errorf("encoded\n%x, want\n%x", got, v.payload)
			}
			got := must(v.typ.Decode(append(v.payload, 0xaa, 0xbb, 0xcc)))
			if !got.Equal(want) {
				t.Errorf("decoded\n%s\nwant %s", got, v.yaml)
			}
			for n := range v.payload {
				if _, err := v.typ.Decode(v.payload[:n]); err == nil || !strings.Contains(err.Error(), "truncated") {
					t.Fatalf("the first %d bytes: got %v, want a truncation", n, err)
				}
			}
		})
	}
}

func TestPublishedHashes(t *testing.T) {
	for got, want := range map[string]string{
		must(jazzy.Message("std_msgs/String")).Hash():               "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18",
		must(jazzy.Message("std_msgs/Bool")).Hash():                 "feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9",
		must(jazzy.Message("std_msgs/Empty")).Hash():                "20b625256f32d5dbc0d04fee44f43c41e51c70d3502f84b4a08e7a9c26a96312",
		must(jazzy.Message("geometry_msgs/Twist")).Hash():           "9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a",
		must(jazzy.Service("example_interfaces/AddTwoInts")).Hash(): "e118de6bf5eeb66a2491b5bda11202e7b68f198d6f67922cf30364858239c81a",
		must(jazzy.Action("nav2_msgs/Spin")).Hash():                 "9fc4653cfb2982465e9ca4e2710f0532de8f6dce77d6a6eada55e4e22273b55c",
	} {
		if got != "RIHS01_"+want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
