package gz

import (
	"context"
	"net"
	"strings"
	"sync"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// sendQueue bounds the messages held for a subscriber that has stopped reading.
const sendQueue = 1000

// A publisher is a ZeroMQ PUB socket with a queue for each subscriber. zmq4's own has one for all,
// so that a frozen subscriber keeps every other from hearing anything.
type publisher struct {
	listener net.Listener
	running  sync.WaitGroup

	mu          sync.Mutex
	subscribers map[*subscriber]bool
}

type subscriber struct {
	queue    chan zmq4.Msg
	prefixes map[string]bool // guarded by publisher.mu
}

// listen serves subscribers on loopback until ctx ends.
func listen(ctx context.Context) (*publisher, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	p := &publisher{listener: listener, subscribers: map[*subscriber]bool{}}
	p.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.serve(ctx, conn) })
		}
	})
	return p, nil
}

func (p *publisher) address() string { return "tcp://" + p.listener.Addr().String() }

// serve writes to one subscriber until the connection ends.
func (p *publisher) serve(ctx context.Context, socket net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { socket.Close() })
	conn, err := zmq4.Open(socket, null.Security(), zmq4.Pub, nil, true, nil)
	if err != nil {
		return
	}
	s := &subscriber{queue: make(chan zmq4.Msg, sendQueue), prefixes: map[string]bool{}}
	p.locked(func() { p.subscribers[s] = true })
	defer p.locked(func() { delete(p.subscribers, s) })
	p.running.Go(func() {
		defer hangUp()
		p.readSubscriptions(conn, s)
	})
	for {
		select {
		case <-ctx.Done():
			return
		case message := <-s.queue:
			if conn.SendMsg(message) != nil {
				return
			}
		}
	}
}

// readSubscriptions takes in ZMTP 3.0's requests: 1 and a prefix subscribes, 0 and a prefix cancels.
func (p *publisher) readSubscriptions(conn *zmq4.Conn, s *subscriber) {
	for {
		message, err := conn.RecvMsg()
		if err != nil {
			return
		}
		if len(message.Frames) != 1 || len(message.Frames[0]) == 0 || message.Type != zmq4.UsrMsg {
			continue
		}
		request := message.Frames[0]
		p.locked(func() {
			if prefix := string(request[1:]); request[0] == 1 {
				s.prefixes[prefix] = true
			} else {
				delete(s.prefixes, prefix)
			}
		})
	}
}

func (p *publisher) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

// send never waits. A full queue loses its oldest message, since the newest command is the one that counts.
func (p *publisher) send(topic string, message zmq4.Msg) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for s := range p.subscribers {
		if !s.wants(topic) {
			continue
		}
		if len(s.queue) == sendQueue {
			select {
			case <-s.queue:
			default:
			}
		}
		s.queue <- message
	}
}

func (s *subscriber) wants(topic string) bool {
	for prefix := range s.prefixes {
		if strings.HasPrefix(topic, prefix) {
			return true
		}
	}
	return false
}
