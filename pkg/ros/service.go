package ros

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A new client's request can arrive before its reader is matched, and the reply is held until then.
const (
	maxReplyWait   = 10 * time.Second
	maxHeldReplies = 1000
)

// A Service answers requests.
type Service struct {
	// Refuse, if set, gets the requests of clients that have another definition of the type.
	Refuse func(payload []byte, from Request)

	node              *Node
	name              string
	typ               *rosmsg.Service
	handle            func(payload []byte, from Request)
	requests, replies *port
	held              []heldReply
	buf               []byte
}

// A Request is the way back to a caller. It may be kept, to reply later.
type Request struct {
	Client GUID // the client's request writer

	service *Service
	related SampleID
	tag     requestTag
}

type heldReply struct {
	to      Request
	payload []byte
	until   Monotonic
}

// NewService offers a service. Requests from a client of another vendor, or one that was built with
// another definition of the type, are logged and never handled.
func (n *Node) NewService(name string, t *rosmsg.Service, handle func(payload []byte, from Request)) (*Service, error) {
	name, err := n.ResolveService(name)
	if err != nil {
		return nil, err
	}
	return n.NewServiceAt(name, t, handle)
}

// NewServiceAt is NewService for an absolute name as it is on the graph, which is not remapped.
func (n *Node) NewServiceAt(name string, t *rosmsg.Service, handle func(payload []byte, from Request)) (_ *Service, err error) {
	s := &Service{node: n, name: name, typ: t, handle: handle}
	id := n.pairID("serviceid")
	s.requests, s.replies, err = n.newPair(
		endpoint(ddsRequests(name), t.Request, burstQoS, id), endpoint(ddsReplies(name), t.Response, burstQoS, id), s.receive)
	if err != nil {
		return nil, err
	}
	s.replies.onMatch = s.release
	s.replies.onPeer = func(*Peer, bool) { s.release() }
	s.requests.onPeer = s.replies.onPeer
	return s, nil
}

// Name returns the service's absolute name.
func (s *Service) Name() string { return s.name }

// Acknowledged reports whether every reply has reached its client.
func (s *Service) Acknowledged() bool { return len(s.held) == 0 && s.replies.acknowledged() }

// Close withdraws the service. It does nothing to a nil one.
func (s *Service) Close() error {
	if s == nil {
		return nil
	}
	s.held = nil
	return errors.Join(s.requests.close(), s.replies.close())
}

// Mismatch says how the clients in the participant of a request writer differ in type, or returns nil.
func (s *Service) Mismatch(client GUID) error {
	for _, ours := range [...]*port{s.requests, s.replies} {
		for _, p := range ours.peers() {
			isClient := p.Writer == (ours == s.requests)
			if !isClient || p.GUID.Prefix() != client.Prefix() || p.Type != ours.Type {
				continue
			}
			if cause := ours.typeMismatch(p); cause != "" {
				return fmt.Errorf("%s %s", s.node.graph.describe(p, "client", s.name), cause)
			}
		}
	}
	return nil
}

func (s *Service) receive(ev *Event) {
	n := s.node
	handle := s.handle
	if err := s.Mismatch(ev.Remote); err != nil {
		if s.Refuse == nil {
			n.Warn(fmt.Errorf("dropped a request: %w", err))
			return
		}
		handle = s.Refuse
	}
	r := Request{Client: ev.Remote, service: s}
	switch vendor := n.transport.Vendor(); {
	case n.vendorOf(ev.Remote) != vendor:
		n.Warn(n.otherVendor(&Peer{GUID: ev.Remote}, "client", s.name))
	case vendor != CycloneDDS:
		r.related = SampleID{GUID: ev.Related.GUID, Seq: ev.Seq}
		if r.related.GUID == (GUID{}) {
			r.related.GUID = ev.Remote
		}
		handle(ev.Payload, r)
	default:
		var ok bool
		if r.tag, ok = tagOf(ev.Payload); ok {
			handle(n.removeTag(ev.Payload), r)
		}
	}
}

// Reply encodes and sends a script.Value or a struct that rosmsg can marshal.
func (r Request) Reply(response any) error {
	s := r.service
	buf, err := roswire.Encode(s.buf, s.typ.Response, response)
	if err != nil {
		return fmt.Errorf("cannot answer %s: %w", s.name, err)
	}
	s.buf = buf
	return r.Write(buf)
}

// Write sends an encoded response, and keeps no reference to it.
func (r Request) Write(payload []byte) error {
	s := r.service
	if len(payload) < rosmsg.HeaderSize {
		return errors.New("the response has no CDR header")
	}
	if s.replies.closed() || r.reachable() {
		return r.send(payload)
	}
	if len(s.held) == maxHeldReplies {
		s.held = slices.Delete(s.held, 0, 1)
	}
	s.held = append(s.held, heldReply{to: r, payload: slices.Clone(payload), until: s.node.Now().Add(maxReplyWait)})
	s.node.After(maxReplyWait, s.release)
	return nil
}

func (r Request) send(payload []byte) error {
	s := r.service
	if s.node.transport.Vendor() == CycloneDDS {
		payload = s.node.addTag(payload, r.tag)
	}
	_, err := s.replies.write(payload, r.related)
	return err
}

// reachable reports whether the caller's reply reader is matched.
func (r Request) reachable() bool {
	if r.Client.Vendor() == AnyRMW { // which waits for that itself
		return true
	}
	replies, graph := r.service.replies, &r.service.node.graph
	if reader := r.related.GUID; reader != (GUID{}) && reader != r.Client {
		return slices.Contains(replies.matched, reader)
	}
	writer := graph.Peer(r.Client)
	if writer == nil {
		return false
	}
	id := userValue(writer.UserData, "clientid")
	return slices.ContainsFunc(replies.matched, func(g GUID) bool {
		reader := graph.Peer(g)
		return g.Prefix() == r.Client.Prefix() && reader != nil && userValue(reader.UserData, "clientid") == id
	})
}

// release sends the held replies whose clients can now be reached, and drops those held too long.
func (s *Service) release() {
	s.held = slices.DeleteFunc(s.held, func(h heldReply) bool {
		if !h.to.reachable() {
			return s.node.Now() >= h.until
		}
		s.node.Warn(h.to.send(h.payload))
		return true
	})
}
