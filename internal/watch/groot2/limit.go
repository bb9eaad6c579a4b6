package groot2

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
)

// ZMTP 3: a greeting, then frames, each with a byte of flags and a size of one or eight bytes.
const (
	greetingSize = 64
	flagMore     = 1
	flagLong     = 2
)

const (
	maxMessage = 1 << 20
	frameCost  = 256 // counted for each frame, so that their number is bounded too
)

var errTooLarge = errors.New("the message is too large")

// limitedConn ends a connection at a message over maxMessage bytes. zmq4 allocates whatever size a
// frame claims, so without this one stray packet could end the process.
type limitedConn struct {
	net.Conn
	header  []byte // read and checked, but not yet handed on
	body    uint64 // bytes left before the next header
	message uint64 // size of the message so far
}

func newLimitedConn(conn net.Conn) *limitedConn { return &limitedConn{Conn: conn, body: greetingSize} }

func (c *limitedConn) Read(p []byte) (int, error) {
	if len(c.header) == 0 && c.body == 0 {
		if err := c.readHeader(); err != nil {
			return 0, err
		}
	}
	if len(c.header) > 0 {
		n := copy(p, c.header)
		c.header = c.header[n:]
		return n, nil
	}
	n, err := c.Conn.Read(p[:min(uint64(len(p)), c.body)])
	c.body -= uint64(n)
	return n, err
}

func (c *limitedConn) readHeader() error {
	header := make([]byte, 2, 9)
	if _, err := io.ReadFull(c.Conn, header); err != nil {
		return err
	}
	size := uint64(header[1])
	if header[0]&flagLong != 0 {
		header = header[:9]
		if _, err := io.ReadFull(c.Conn, header[2:]); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	if c.message += min(size, maxMessage) + frameCost; c.message > maxMessage {
		return errTooLarge
	}
	if header[0]&flagMore == 0 {
		c.message = 0
	}
	c.header, c.body = header, size
	return nil
}
