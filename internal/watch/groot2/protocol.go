package groot2

import (
	"crypto/rand"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/btexec/btexec/internal/watch/journal"
)

const (
	protocolVersion = 2
	headerSize      = 6 // version, request type, request id
)

// A Mirror keeps the state that Groot2 asks about. The zero Mirror is ready for use.
type Mirror struct {
	mu    sync.Mutex
	state journal.State
	id    [16]byte // changes with the tree, which makes Groot2 ask for it again
	order []int    // node ids, grouped by scope

	// Transitions is given the ticks themselves.
	Transitions Transitions
}

// Apply takes in a frame. It suits journal.Options.Watch.
func (m *Mirror) Apply(f *journal.Frame) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f.Tree != nil && f.Tree != m.state.Tree {
		_, _ = rand.Read(m.id[:]) // it never fails
		m.order = groupByScope(f.Tree)
	}
	m.state.Apply(f)
}

// Answer returns the frames of the reply to a request.
func (m *Mirror) Answer(request [][]byte) [][]byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	body, err := m.answer(request)
	if err != nil {
		return [][]byte{[]byte("error"), []byte(err.Error())}
	}
	header := slices.Concat([]byte{protocolVersion}, request[0][1:], m.id[:])
	if body == nil {
		return [][]byte{header}
	}
	return [][]byte{header, body}
}

// answer returns nil for a reply with no body.
func (m *Mirror) answer(request [][]byte) ([]byte, error) {
	if len(request) == 0 || len(request[0]) != headerSize {
		return nil, errors.New("wrong request header")
	}
	kind := request[0][1]
	switch {
	case m.state.Tree == nil:
		return nil, errors.New("no tree is loaded")
	case len(m.state.Tree.Nodes) > math.MaxUint16:
		return nil, errors.New("the protocol cannot number more than 65535 nodes")
	case (kind == 'B' || kind == 'r') && len(request) != 2:
		return nil, errors.New("must be 2 parts message")
	}
	switch kind {
	case 'T':
		return treeXML(m.state.Tree)
	case 'S':
		return m.statuses(), nil
	case 'B':
		return blackboards(&m.state, strings.Split(string(request[1]), ";"))
	case 'r':
		switch string(request[1]) {
		case "start":
			return strconv.AppendInt(nil, m.Transitions.start().UnixMicro(), 10), nil
		case "stop":
			m.Transitions.stop()
		}
		return nil, nil
	case 't':
		return m.Transitions.take(), nil
	case 'D': // list the hooks
		return []byte("[]"), nil
	case 'A', 'X': // remove or disable all hooks
		return nil, nil
	case 'I', 'U', 'R': // insert, unlock or remove a hook
		return nil, errors.New("btexec is read-only over this protocol: it has no breakpoints or overrides")
	}
	return nil, errors.New("request not recognized")
}
