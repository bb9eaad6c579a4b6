package gz

import (
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// A reader looks up the fields of one protobuf message by number. An absent field reads as zero.
// The first fault is kept in err, which the readers of nested messages share.
type reader struct {
	data []byte
	err  *error
}

// values yields the encoded value of each occurrence of a field.
func (r reader) values(number protowire.Number, kind protowire.Type) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := r.data; len(rest) > 0; {
			n, k, size := protowire.ConsumeField(rest)
			if size < 0 {
				*r.err = protowire.ParseError(size)
				return
			}
			_, _, tag := protowire.ConsumeTag(rest)
			if n == number && k == kind && !yield(rest[tag:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (r reader) last(number protowire.Number, kind protowire.Type) (value []byte) {
	for v := range r.values(number, kind) {
		value = v
	}
	return value
}

func (r reader) int(number protowire.Number) int64 {
	v, _ := protowire.ConsumeVarint(r.last(number, protowire.VarintType))
	return int64(v)
}

func (r reader) double(number protowire.Number) float64 {
	v, _ := protowire.ConsumeFixed64(r.last(number, protowire.Fixed64Type))
	return math.Float64frombits(v)
}

func (r reader) string(number protowire.Number) string { return string(r.message(number).data) }

func (r reader) message(number protowire.Number) reader {
	v, _ := protowire.ConsumeBytes(r.last(number, protowire.BytesType))
	return reader{v, r.err}
}

func (r reader) messages(number protowire.Number) iter.Seq[reader] {
	return func(yield func(reader) bool) {
		for value := range r.values(number, protowire.BytesType) {
			v, _ := protowire.ConsumeBytes(value)
			if !yield(reader{v, r.err}) {
				return
			}
		}
	}
}

// A writer is a protobuf message under construction. Each method appends a field.
type writer []byte

func (w writer) int(number protowire.Number, v int64) writer {
	return protowire.AppendVarint(protowire.AppendTag(w, number, protowire.VarintType), uint64(v))
}

func (w writer) double(number protowire.Number, v float64) writer {
	return protowire.AppendFixed64(protowire.AppendTag(w, number, protowire.Fixed64Type), math.Float64bits(v))
}

func (w writer) string(number protowire.Number, v string) writer { return w.message(number, writer(v)) }

func (w writer) message(number protowire.Number, v writer) writer {
	return protowire.AppendBytes(protowire.AppendTag(w, number, protowire.BytesType), v)
}
