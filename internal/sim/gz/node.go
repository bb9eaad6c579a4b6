// Package gz publishes and subscribes to Gazebo's topics, on loopback only, without
// Gazebo's libraries. Gazebo must run with GZ_IP=127.0.0.1; it may start, stop and start again at
// any time.
//
//	node.go       Node: ZeroMQ sockets that follow what discovery finds
//	publisher.go  the socket that subscribers connect to
//	settings.go   Gazebo's environment variables
//	discovery.go  who publishes what, by UDP multicast
//	messages.go   the few gz.msgs types that a simulated robot needs
//	proto.go      protobuf fields by number
package gz

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// A Subscription is a topic and what to do with its messages.
type Subscription struct {
	topic, typeName string
	handle          func(payload []byte)
}

// Subscribe has handle called with each well-formed message on topic, from a goroutine of the Node.
func Subscribe[T Incoming[T]](topic string, handle func(T)) Subscription {
	var zero T
	return Subscription{topic, zero.typeName(), func(payload []byte) {
		var err error
		if message := zero.decode(reader{payload, &err}); err == nil {
			handle(message)
		}
	}}
}

// A Node is one process in a Gazebo partition. It is safe for concurrent use.
type Node struct {
	process       string
	prefix        string // turns a topic into its name on the wire
	address       string
	subscriptions map[string]Subscription
	beacon        *beacon
	publisher     *publisher
	cancel        context.CancelFunc
	running       sync.WaitGroup

	mu         sync.Mutex
	advertised map[string]announcement
	connected  map[string]bool // by publisher's address
}

// Open joins a partition.
func Open(settings Settings, subscriptions ...Subscription) (*Node, error) {
	b, err := openBeacon(settings.Discovery)
	if err != nil {
		return nil, fmt.Errorf("joining Gazebo's discovery: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	p, err := listen(ctx)
	if err != nil {
		cancel()
		return nil, errors.Join(err, b.close())
	}
	n := &Node{
		process: rand.Text(), prefix: "@" + strings.TrimSuffix("/"+strings.TrimPrefix(settings.Partition, "/"), "/") + "@",
		beacon: b, publisher: p, address: p.address(), cancel: cancel,
		subscriptions: map[string]Subscription{}, advertised: map[string]announcement{}, connected: map[string]bool{},
	}
	for _, s := range subscriptions {
		n.subscriptions[n.prefix+s.topic] = s
	}
	n.running.Go(func() { b.listen(func(a announcement) { n.discovered(ctx, a) }) })
	n.running.Go(func() { n.beat(ctx) })
	return n, nil
}

var quiet = zmq4.WithLogger(log.New(io.Discard, "", 0))

// Publish sends a message to the topic's present subscribers without waiting for them. The first
// call for a topic advertises it, so publish a command repeatedly rather than once.
func (n *Node) Publish(topic string, message Outgoing) {
	topic = n.prefix + topic
	n.mu.Lock()
	if _, ok := n.advertised[topic]; !ok {
		n.advertised[topic] = announcement{kind: advertise, process: n.process, topic: topic, address: n.address, typeName: message.typeName()}
		n.beacon.send(n.advertised[topic])
	}
	n.mu.Unlock()
	n.publisher.send(topic, zmq4.NewMsgFrom([]byte(topic), []byte(n.address), message.encode(), []byte(message.typeName())))
}

// Close leaves the partition. No handler is called after it returns.
func (n *Node) Close() error {
	n.cancel()
	n.beacon.send(announcement{kind: bye, process: n.process})
	err := n.beacon.close()
	n.running.Wait()
	n.publisher.running.Wait()
	return err
}

// beat tells the partition each second that we are here and what we offer. Every other
// publisher does the same, which is how late and restarted ones are found.
func (n *Node) beat(ctx context.Context) {
	for topic := range n.subscriptions {
		n.beacon.send(announcement{kind: subscribe, process: n.process, topic: topic})
	}
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		n.beacon.send(announcement{kind: heartbeat, process: n.process})
		n.mu.Lock()
		for _, a := range n.advertised {
			n.beacon.send(a)
		}
		n.mu.Unlock()
	}
}

func (n *Node) discovered(ctx context.Context, a announcement) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if offer, ok := n.advertised[a.topic]; ok && a.kind == subscribe {
		n.beacon.send(offer)
	}
	if s, ok := n.subscriptions[a.topic]; !ok || a.kind != advertise || a.typeName != s.typeName || !isLocal(a.address) {
		return
	}
	if !n.connected[a.address] {
		n.connected[a.address] = true
		n.running.Go(func() { n.receive(ctx, a.address) })
	}
	// Gazebo sends a topic only while it knows of a subscriber.
	a.kind, a.control, a.process = newConnection, a.process, n.process
	n.beacon.send(a)
}

// receive delivers one publisher's messages until the connection ends. Should the publisher still
// be there, its next announcement makes a new one.
func (n *Node) receive(ctx context.Context, address string) {
	socket := zmq4.NewSub(ctx, quiet, zmq4.WithDialerMaxRetries(0))
	defer func() {
		_ = socket.Close()
		n.mu.Lock()
		delete(n.connected, address)
		n.mu.Unlock()
	}()
	for topic := range n.subscriptions {
		if socket.SetOption(zmq4.OptionSubscribe, topic) != nil {
			return
		}
	}
	// Dial cannot be interrupted while a frozen publisher keeps it in the handshake.
	dialed := make(chan error, 1)
	go func() { dialed <- socket.Dial(address) }()
	select {
	case <-ctx.Done():
		return
	case err := <-dialed:
		if err != nil {
			return
		}
	}
	for {
		message, err := socket.Recv()
		if err != nil || ctx.Err() != nil {
			return
		}
		if frames := message.Frames; len(frames) >= 4 { // topic, sender, payload, type
			if s, ok := n.subscriptions[string(frames[0])]; ok && string(frames[3]) == s.typeName {
				s.handle(frames[2])
			}
		}
	}
}
