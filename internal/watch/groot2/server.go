// Package groot2 answers the requests with which Groot2 monitors a BehaviorTree.CPP 4 process.
// It works from a journal's frames and the events of each tick, and never changes the tree,
// so it refuses breakpoints and overrides.
//
//	server.go       the two ZeroMQ ports
//	limit.go        the bound on what a client may send
//	protocol.go     requests and replies
//	status.go       statuses
//	transitions.go  each change of status, in BehaviorTree.CPP's order
//	xml.go          the tree
//	blackboard.go   blackboards, as MessagePack
package groot2

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	maxClients  = 16 // on each port
	peerTimeout = 10 * time.Second
	acceptPause = 100 * time.Millisecond
)

// A Server serves a Mirror.
type Server struct {
	mirror *Mirror
	addr   net.Addr
	stop   context.CancelFunc
	tasks  sync.WaitGroup
}

// Listen serves m on port. As Groot2 expects, the port after it is open too, but publishes nothing.
func Listen(host string, port int, m *Mirror) (*Server, error) {
	listen := func(port int) (net.Listener, error) {
		return net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	}
	requests, err := listen(port)
	if err != nil {
		return nil, err
	}
	notices, err := listen(port + 1)
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{mirror: m, addr: requests.Addr(), stop: stop}
	s.tasks.Go(func() { s.accept(ctx, requests, zmq4.Rep) })
	s.tasks.Go(func() { s.accept(ctx, notices, zmq4.Pub) })
	return s, nil
}

// Addr returns the address to give Groot2.
func (s *Server) Addr() net.Addr { return s.addr }

// Close closes the ports and the connections.
func (s *Server) Close() {
	s.stop()
	s.tasks.Wait()
}

// accept gives each client a goroutine. zmq4's own sockets would let one that stalls hold up the rest.
func (s *Server) accept(ctx context.Context, listener net.Listener, kind zmq4.SocketType) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	slots := make(chan struct{}, maxClients)
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(acceptPause) // such as no file descriptor to spare
			continue
		}
		select {
		case slots <- struct{}{}:
			s.tasks.Go(func() {
				defer func() { <-slots }()
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
				s.serve(conn, kind)
			})
		default:
			_ = conn.Close()
		}
	}
}

// serve returns when the client leaves or breaks the protocol.
func (s *Server) serve(conn net.Conn, kind zmq4.SocketType) {
	defer func() { _ = recover() }() // zmq4 indexes past the end of a malformed handshake

	_ = conn.SetDeadline(time.Now().Add(peerTimeout))
	peer, err := zmq4.Open(newLimitedConn(conn), null.Security(), kind, nil, true, nil)
	_ = conn.SetDeadline(time.Time{})
	for err == nil {
		var msg zmq4.Msg
		if msg, err = peer.RecvMsg(); err != nil || msg.Type == zmq4.CmdMsg || kind == zmq4.Pub {
			continue
		}
		// The envelope, up to the first empty frame, goes back as it came.
		body := 1 + slices.IndexFunc(msg.Frames, func(frame []byte) bool { return len(frame) == 0 })
		reply := slices.Concat(msg.Frames[:body], s.mirror.Answer(msg.Frames[body:]))
		_ = conn.SetWriteDeadline(time.Now().Add(peerTimeout))
		err = peer.SendMsg(zmq4.NewMsgFrom(reply...))
		_ = conn.SetWriteDeadline(time.Time{})
	}
}
