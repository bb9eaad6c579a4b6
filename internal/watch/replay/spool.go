package replay

import (
	"bufio"
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"math"
	"os"
)

// maxInMemory is how many packed bytes a spool holds before it uses a file: those of most recordings.
const maxInMemory = 8 << 20

// A packer compresses lines.
type packer struct {
	packed bytes.Buffer
	writer *flate.Writer
	used   bool
}

func newPacker() *packer {
	p := new(packer)
	p.writer, _ = flate.NewWriter(&p.packed, flate.BestSpeed) // the level is valid
	return p
}

var newline = []byte{'\n'}

// addLine takes a line without its end. Writing to a bytes.Buffer cannot fail.
func (p *packer) addLine(line []byte) {
	_, _ = p.writer.Write(line)
	_, _ = p.writer.Write(newline)
	p.used = true
}

// take returns the lines since the last call, or nil. They are valid until the next addLine.
func (p *packer) take() []byte {
	if !p.used {
		return nil
	}
	_ = p.writer.Close()
	packed := p.packed.Bytes()
	p.packed.Reset()
	p.writer.Reset(&p.packed)
	p.used = false
	return packed
}

// A block is where some packed lines are. The zero block has none.
type block struct {
	from         io.ReaderAt
	offset, size int64
}

// A spool keeps packed lines: the first in memory, and the rest in a temporary file that has no name,
// so that nothing is left behind. One goroutine adds to it, and any may read its blocks.
type spool struct {
	inMemory int
	file     *os.File
	size     int64
}

func (s *spool) keep(packed []byte) (block, error) {
	size := int64(len(packed))
	if size == 0 {
		return block{}, nil
	}
	if s.inMemory+len(packed) <= maxInMemory {
		s.inMemory += len(packed)
		return block{from: bytes.NewReader(bytes.Clone(packed)), size: size}, nil
	}
	if err := s.write(packed); err != nil {
		return block{}, fmt.Errorf("a recording of this size needs room in TMPDIR: %w", err)
	}
	s.size += size
	return block{from: s.file, offset: s.size - size, size: size}, nil
}

func (s *spool) write(packed []byte) error {
	if s.file == nil {
		file, err := os.CreateTemp("", "btexec-view-")
		if err != nil {
			return err
		}
		s.file = file
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	_, err := s.file.WriteAt(packed, s.size)
	return err
}

func (b block) eachLine(visit func(line []byte) error) error {
	if b.size == 0 {
		return nil
	}
	lines := bufio.NewScanner(flate.NewReader(io.NewSectionReader(b.from, b.offset, b.size)))
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() {
		if err := visit(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted
	}
}
