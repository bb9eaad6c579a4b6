package ros

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// ErrTimeout is the error of a Reply that did not come in time.
var ErrTimeout = errors.New("no reply in time")

// maxPendingCalls bounds the memory that calls to a server that never answers can hold.
const maxPendingCalls = 4096

// A CallID names one call of a Client. It is never zero.
type CallID int64

// A Reply is the outcome of a call.
type Reply struct {
	Call    CallID
	Payload []byte
	From    GUID  // the server's reply writer
	Err     error // ErrTimeout, or nil
}

// A Client calls a service. A server's queue usually holds ten requests, so send fewer at once.
type Client struct {
	node              *Node
	name              string
	typ               *rosmsg.Service
	requests, replies *port
	id                [8]byte // what a Cyclone DDS server echoes
	last              CallID
	pending           []call
	expiry            *Timer
	servers           []Prefix
	misreaders        []*Peer
}

type call struct {
	id         CallID
	seq        int64
	deadline   Monotonic
	done       func(Reply)
	everyReply bool
}

// CallOptions say how Client.CallWith differs from Client.Call.
type CallOptions struct {
	// EveryReply keeps the call open for the reply of each server, until it times out or is abandoned.
	EveryReply bool
	// DespiteMismatch sends the request even if a server of another vendor or definition will
	// misread it and act on that.
	DespiteMismatch bool
}

// NewClient creates a client of a service.
func (n *Node) NewClient(name string, t *rosmsg.Service) (*Client, error) {
	name, err := n.ResolveService(name)
	if err != nil {
		return nil, err
	}
	return n.NewClientAt(name, t)
}

// NewClientAt is NewClient for an absolute name as it is on the graph, which is not remapped.
func (n *Node) NewClientAt(name string, t *rosmsg.Service) (_ *Client, err error) {
	c := &Client{node: n, name: name, typ: t}
	c.expiry = n.NewTimer(c.expire)
	id := n.pairID("clientid")
	c.replies, c.requests, err = n.newPair(
		endpoint(ddsReplies(name), t.Response, burstQoS, id), endpoint(ddsRequests(name), t.Request, burstQoS, id), c.receive)
	if err != nil {
		return nil, err
	}
	hash := fnv.New64a()
	_, _ = hash.Write(c.requests.guid[:])
	hash.Sum(c.id[:0])
	c.requests.onMatch, c.replies.onMatch = c.findServers, c.findServers
	c.requests.watch(c.peerChanged)
	c.replies.watch(c.peerChanged)
	return c, nil
}

// Name returns the service's absolute name.
func (c *Client) Name() string { return c.name }

// Servers returns the participants that are matched both ways. A killed server stays among them
// until its lease ends. The caller must not keep or change the slice.
func (c *Client) Servers() []Prefix { return c.servers }

// Receivers returns the request readers that would get a call, even those whose server cannot answer
// yet. The caller must not keep or change the slice.
func (c *Client) Receivers() []GUID { return c.requests.matched }

// Understood reports whether some server that would get a call has the client's vendor and definition.
func (c *Client) Understood() bool {
	return slices.ContainsFunc(c.requests.matched, func(reader GUID) bool {
		p := c.node.graph.Peer(reader)
		return p != nil && !slices.Contains(c.misreaders, p)
	})
}

// Available reports whether a call would reach a server that can answer it.
func (c *Client) Available() bool { return len(c.servers) > 0 && c.misreader() == nil }

// WhyNot explains why the service is not Available, and returns nil if it is.
func (c *Client) WhyNot() error {
	if c.Available() {
		return nil
	}
	return cmp.Or(c.Mismatch(), fmt.Errorf("no server for %s", c.name))
}

// Mismatch names a server of another vendor, type or definition, or returns nil.
func (c *Client) Mismatch() error {
	if c == nil {
		return nil
	}
	for _, port := range [...]*port{c.requests, c.replies} {
		for _, p := range port.peers() {
			if err := c.mismatch(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// Call sends an encoded request. Unless it returns an error, done runs exactly once, from Spin, or
// not at all after Abandon or Close. A timeout of Never waits for ever; a nil done ignores the reply.
// With no server the request is lost. With one of another vendor or definition, Call refuses.
func (c *Client) Call(request []byte, timeout time.Duration, done func(Reply)) (CallID, error) {
	return c.CallWith(CallOptions{}, request, timeout, done)
}

// CallWith is Call with options.
func (c *Client) CallWith(opts CallOptions, request []byte, timeout time.Duration, done func(Reply)) (CallID, error) {
	n := c.node
	if p := c.misreader(); p != nil && !opts.DespiteMismatch {
		return 0, c.mismatch(p)
	}
	if len(c.pending) >= maxPendingCalls {
		return 0, fmt.Errorf("%d calls of %s are unanswered", len(c.pending), c.name)
	}
	c.last++
	seq, err := c.send(request, int64(c.last))
	if err != nil {
		return 0, fmt.Errorf("cannot call %s: %w", c.name, err)
	}
	if done != nil {
		c.pending = append(c.pending, call{id: c.last, seq: seq, deadline: n.Now().Add(timeout), done: done, everyReply: opts.EveryReply})
		c.setExpiry()
	}
	return c.last, nil
}

// Abandon forgets a call, so that its callback never runs.
func (c *Client) Abandon(id CallID) {
	if i := slices.IndexFunc(c.pending, func(p call) bool { return p.id == id }); i >= 0 {
		c.take(i)
	}
}

// Acknowledged reports whether every matched server has received every request. It stays false
// from the first request after a server was killed or frozen until that server's lease ends.
func (c *Client) Acknowledged() bool { return c.requests.acknowledged() }

// Close abandons every call and removes the client. It does nothing to a nil one.
func (c *Client) Close() error {
	if c == nil {
		return nil
	}
	c.pending, c.servers = nil, nil
	c.expiry.Stop()
	return errors.Join(c.requests.close(), c.replies.close())
}

func (c *Client) findServers() {
	c.servers = c.servers[:0]
	for _, g := range c.requests.matched {
		vendorKnown := !g.secured() || c.node.graph.Peer(g) != nil
		if p := g.Prefix(); vendorKnown && c.replies.matches(p) && !slices.Contains(c.servers, p) {
			c.servers = append(c.servers, p)
		}
	}
}

func (c *Client) peerChanged(p *Peer, found bool) {
	c.findServers()
	if !found {
		c.misreaders = without(c.misreaders, p)
	} else if err := c.mismatch(p); err != nil {
		if !p.Writer { // once for each server
			c.node.Warn(err)
		}
		if p.Type == c.requests.Type || p.Type == c.replies.Type {
			c.misreaders = append(c.misreaders, p)
		}
	}
}

// misreader returns a server that would get a request, misread it and act on it.
func (c *Client) misreader() *Peer {
	if len(c.misreaders) > 0 {
		return c.misreaders[0]
	}
	// A match may be known before the endpoint is.
	for _, g := range c.requests.matched {
		if c.node.vendorOf(g) != c.node.transport.Vendor() {
			return &Peer{Endpoint: c.requests.Endpoint, GUID: g}
		}
	}
	return nil
}

func (c *Client) mismatch(p *Peer) error {
	n, ours := c.node, c.requests
	if p.Topic == c.replies.Topic {
		ours = c.replies
	}
	if p.Writer == (ours == c.requests) { // another client
		return nil
	}
	if n.vendorOf(p.GUID) != n.transport.Vendor() {
		return n.otherVendor(p, "server", c.name)
	}
	if cause := ours.typeMismatch(p); cause != "" {
		return fmt.Errorf("%s %s", n.graph.describe(p, "server", c.name), cause)
	}
	return nil
}

// send returns the sequence number that the reply will carry.
func (c *Client) send(request []byte, seq int64) (int64, error) {
	if len(request) < rosmsg.HeaderSize {
		return 0, errors.New("the request has no CDR header")
	}
	if c.node.transport.Vendor() != CycloneDDS {
		return c.requests.write(request, SampleID{GUID: c.replies.guid})
	}
	var tag requestTag
	copy(tag[:], c.id[:])
	binary.LittleEndian.PutUint64(tag[len(c.id):], uint64(seq))
	_, err := c.requests.write(c.node.addTag(request, tag), SampleID{})
	return seq, err
}

func (c *Client) receive(ev *Event) {
	payload, seq := ev.Payload, ev.Related.Seq
	if c.node.transport.Vendor() != CycloneDDS {
		if ev.Related.GUID != c.replies.guid && ev.Related.GUID != c.requests.guid {
			return
		}
	} else {
		tag, ok := tagOf(payload)
		if !ok || [8]byte(tag[:]) != c.id {
			return
		}
		payload, seq = c.node.removeTag(payload), int64(binary.LittleEndian.Uint64(tag[len(c.id):]))
	}
	if i := slices.IndexFunc(c.pending, func(p call) bool { return p.seq == seq }); i >= 0 {
		p := c.pending[i]
		if !p.everyReply {
			c.take(i)
		}
		p.done(Reply{Call: p.id, Payload: payload, From: ev.Remote})
	}
}

func (c *Client) take(i int) call {
	p := c.pending[i]
	c.pending = slices.Delete(c.pending, i, i+1)
	c.setExpiry()
	return p
}

func (c *Client) setExpiry() {
	first := Monotonic(Never)
	for _, p := range c.pending {
		first = min(first, p.deadline)
	}
	c.expiry.At(first)
}

func (c *Client) expire() {
	now, last := c.node.Now(), c.last
	for {
		i := slices.IndexFunc(c.pending, func(p call) bool { return p.deadline <= now && p.id <= last })
		if i < 0 {
			return
		}
		p := c.take(i)
		p.done(Reply{Call: p.id, Err: ErrTimeout})
	}
}
