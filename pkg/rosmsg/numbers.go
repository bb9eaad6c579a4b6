package rosmsg

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/btexec/btexec/pkg/script"
)

// This file has the loops for arrays of numbers, which make up nearly all of a large message.

// holdsNumbers reports whether f is an array whose items are always numbers. A large uint64 is text.
func (f *Field) holdsNumbers() bool {
	return f.Array != Single && kinds[f.Kind].size > 0 && f.Kind != Uint64
}

// numbers reads the items of such an array, whose length has just been read.
func (r *Reader) numbers(f *Field, items []script.Value) {
	size := kinds[f.Kind].size
	switch {
	case len(items) == 0:
	case f.Kind == Float32 && !r.bigEndian:
		data := r.array(size, len(items))
		for i := range len(data) / 4 {
			items[i] = script.Float(widen(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case f.Kind == Float64 && !r.bigEndian:
		data := r.array(size, len(items))
		for i := range len(data) / 8 {
			items[i] = script.Float(math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:])))
		}
	default:
		for i := range items {
			items[i] = r.item(f, script.Value{})
		}
	}
}

// array returns the bytes of count numbers of a size, or nil after a fault.
func (r *Reader) array(size, count int) []byte {
	if !r.seek(align(r.offset, size)) {
		return nil
	}
	return r.Bytes(size * count)
}

// plainFloats writes the leading items of an array that are finite floats and need no conversion,
// and returns how many those are.
func (w *Writer) plainFloats(kind Kind, items []script.Value) int {
	if kind != Float32 && kind != Float64 || len(items) == 0 {
		return 0
	}
	w.pad(kinds[kind].size)
	buf, count := w.buf, 0
	for _, item := range items {
		x := item.Float()
		if item.Kind() != script.KindFloat || !(math.Abs(x) <= math.MaxFloat32) {
			break
		}
		if kind == Float32 {
			buf = binary.LittleEndian.AppendUint32(buf, math.Float32bits(float32(x)))
		} else {
			buf = binary.LittleEndian.AppendUint64(buf, math.Float64bits(x))
		}
		count++
	}
	w.buf = buf
	return count
}

// exactLists are the Go slices whose items have the same bits as those of an array of each kind.
var exactLists = map[Kind]reflect.Type{
	Int8: reflect.TypeFor[[]int8](), Int16: reflect.TypeFor[[]int16](), Uint16: reflect.TypeFor[[]uint16](),
	Int32: reflect.TypeFor[[]int32](), Uint32: reflect.TypeFor[[]uint32](),
	Int64: reflect.TypeFor[[]int64](), Uint64: reflect.TypeFor[[]uint64](),
	Float32: reflect.TypeFor[[]float32](), Float64: reflect.TypeFor[[]float64](),
}

// isNumbers reports whether list v needs no conversion to or from array f, and is long enough to be
// worth the one allocation of passing it on whole.
func isNumbers(f *Field, v reflect.Value) bool {
	const long = 16
	return v.Len() >= long && v.Type() == exactLists[f.Kind]
}

func (w *Writer) goNumbers(f *Field, v reflect.Value) (err error) {
	w.pad(kinds[f.Kind].size)
	w.buf, err = binary.Append(w.buf, binary.LittleEndian, v.Interface())
	return err
}

func (r *Reader) goNumbers(f *Field, v reflect.Value) {
	var order binary.ByteOrder = binary.LittleEndian
	if r.bigEndian {
		order = binary.BigEndian
	}
	if _, err := binary.Decode(r.array(kinds[f.Kind].size, v.Len()), order, v.Interface()); err != nil {
		r.fail(errTruncated)
	}
}
