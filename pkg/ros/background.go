package ros

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A mailbox carries functions from other goroutines to the one that owns the node.
type mailbox struct {
	mu     sync.Mutex
	posted []func()
	full   atomic.Bool // so that Spin takes no lock while there is nothing
	closed chan struct{}
}

// Post has a function called from a coming Spin, or never if the node is closed first. Any
// goroutine may call it.
func (n *Node) Post(f func()) {
	m := &n.mailbox
	m.mu.Lock()
	defer m.mu.Unlock()
	select {
	case <-m.closed:
	default:
		m.posted = append(m.posted, f)
		m.full.Store(true)
		n.Wake()
	}
}

func (m *mailbox) deliver() {
	for m.full.Load() {
		m.mu.Lock()
		f := m.posted[0]
		m.posted = m.posted[1:]
		more := len(m.posted) > 0
		m.full.Store(more)
		m.mu.Unlock()
		f()
		if !more {
			return // what was posted meanwhile has woken the next Spin
		}
	}
}

func (m *mailbox) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	select {
	case <-m.closed:
	default:
		close(m.closed)
	}
}

// Work is something too slow for the goroutine that owns a node. It must touch the node, and what
// that goroutine owns, only in functions that it gives to onLoop, which returns when they have run.
type Work func(onLoop func(func()))

func (work Work) runHere() { work(func(f func()) { f() }) }

// Background does work on another goroutine, and then calls done from Spin. A panic goes on from
// there too. On a virtual clock, where work takes no time, both are called at once.
func (n *Node) Background(work Work, done func()) {
	if n.Virtual() {
		work.runHere()
		done()
		return
	}
	onLoop := func(f func()) {
		ran := make(chan struct{})
		n.Post(func() {
			defer close(ran)
			f()
		})
		select {
		case <-ran:
		case <-n.mailbox.closed:
			runtime.Goexit()
		}
	}
	go func() {
		defer func() {
			if value := recover(); value != nil {
				n.Post(func() { panic(value) })
			}
		}()
		work(onLoop)
		n.Post(done)
	}()
}
