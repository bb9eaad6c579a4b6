package rosmsg

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"unicode/utf16"
)

// HeaderSize is the length of the encapsulation header that starts every payload.
const HeaderSize = 4

// errTruncated is the cause when a payload ends before its message does.
var errTruncated = errors.New("the message is truncated")

func align(offset, size int) int { return (offset + size - 1) &^ (size - 1) }

// A Reader takes values from a payload in order. After its first fault it returns zeros, so Err
// need only be checked at the end. Bytes after the message are ignored.
type Reader struct {
	body      []byte
	offset    int
	bigEndian bool
	err       error
}

// NewReader returns a Reader at the start of a payload's message.
func NewReader(payload []byte) Reader {
	if len(payload) < HeaderSize {
		return Reader{err: errTruncated}
	}
	if payload[0] != 0 || payload[1] > 1 {
		return Reader{err: fmt.Errorf("the encoding %#02x%02x is not the plain CDR that ROS 2 uses", payload[0], payload[1])}
	}
	return Reader{body: payload[HeaderSize:], bigEndian: payload[1] == 0}
}

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.body, r.offset = nil, 0
}

// seek moves forward to an offset, and reports whether the payload is that long.
func (r *Reader) seek(offset int) bool {
	if offset > len(r.body) || offset < r.offset {
		r.fail(errTruncated)
		return false
	}
	r.offset = offset
	return true
}

// Bytes returns the next n bytes without copying them, or nil after a fault.
func (r *Reader) Bytes(n int) []byte {
	start := r.offset
	if !r.seek(start + n) {
		return nil
	}
	return r.body[start:r.offset:r.offset]
}

// Uint reads the bits of a number of 1, 2, 4 or 8 bytes.
func (r *Reader) Uint(size int) uint64 {
	start := align(r.offset, size)
	if !r.seek(start + size) {
		return 0
	}
	var u uint64
	switch b := r.body[start:]; size {
	case 1:
		u = uint64(b[0])
	case 2:
		u = uint64(binary.LittleEndian.Uint16(b))
	case 4:
		u = uint64(binary.LittleEndian.Uint32(b))
	default:
		u = binary.LittleEndian.Uint64(b)
	}
	if r.bigEndian {
		return bits.ReverseBytes64(u) >> (64 - 8*size)
	}
	return u
}

// Int reads a signed integer of 1, 2, 4 or 8 bytes.
func (r *Reader) Int(size int) int64 {
	shift := 64 - 8*size
	return int64(r.Uint(size)<<shift) >> shift
}

// Count reads the length of a sequence whose items take at least itemSize bytes each. A length
// that the payload cannot hold is a fault, so the result is safe to allocate.
func (r *Reader) Count(itemSize int) int { return r.fit(r.Uint(4), itemSize) }

func (r *Reader) fit(n uint64, itemSize int) int {
	if n*uint64(itemSize) > uint64(len(r.body)-r.offset) {
		r.fail(errTruncated)
		return 0
	}
	return int(n)
}

// Text reads a string, without copying it.
func (r *Reader) Text() []byte {
	b := r.Bytes(r.Count(1))
	if len(b) == 0 {
		return nil
	}
	if b[len(b)-1] != 0 {
		r.fail(errors.New("the string does not end in a zero byte"))
		return nil
	}
	return b[:len(b)-1]
}

func (r *Reader) wideText() string {
	units := make([]uint16, r.Count(4))
	for i := range units {
		units[i] = uint16(r.Uint(4))
	}
	return string(utf16.Decode(units))
}

// A Writer appends a little-endian payload to a buffer.
type Writer struct {
	buf    []byte
	origin int // where the message starts, which alignment counts from
}

// NewWriter appends the encapsulation header to buf and returns a Writer for the message.
func NewWriter(buf []byte) Writer {
	return Writer{buf: append(buf, 0, 1, 0, 0), origin: len(buf) + HeaderSize}
}

// Payload returns the buffer with all that was written.
func (w *Writer) Payload() []byte { return w.buf }

// Bytes writes b as it is.
func (w *Writer) Bytes(b []byte) { w.buf = append(w.buf, b...) }

// Uint writes the low 1, 2, 4 or 8 bytes of u. The length of a sequence takes 4.
func (w *Writer) Uint(size int, u uint64) {
	w.pad(size)
	switch size {
	case 1:
		w.buf = append(w.buf, byte(u))
	case 2:
		w.buf = binary.LittleEndian.AppendUint16(w.buf, uint16(u))
	case 4:
		w.buf = binary.LittleEndian.AppendUint32(w.buf, uint32(u))
	default:
		w.buf = binary.LittleEndian.AppendUint64(w.buf, u)
	}
}

// pad aligns the next number, of a size.
func (w *Writer) pad(size int) {
	for (len(w.buf)-w.origin)&(size-1) != 0 {
		w.buf = append(w.buf, 0)
	}
}

// Text writes a string.
func (w *Writer) Text(s string) {
	w.Uint(4, uint64(len(s)+1))
	w.buf = append(append(w.buf, s...), 0)
}

func (w *Writer) wideText(units []uint16) {
	w.Uint(4, uint64(len(units)))
	for _, u := range units {
		w.Uint(4, uint64(u))
	}
}
