//go:build rmw && cgo

package rmw

/*
#include <rcl/graph.h>
#include <rcl/rcl.h>
#include <rmw/rmw.h>
*/
import "C"

import (
	"errors"
	"math"
	"net"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/ros"
)

// An entity is one of rcl's publishers, subscriptions, clients or services.
type entity interface {
	fini() error
}

// A receiver is an entity that can be waited for.
type receiver interface {
	entity
	// enlist adds it to the transport's wait set, and ready reports after a wait whether it has a message.
	enlist(index *C.size_t) C.rcl_ret_t
	ready(index C.size_t) bool
	// take moves one message to the transport's buffer, and reports whether there was one.
	take(*arrival) (bool, error)
}

// A sender is an entity that can be written to.
type sender interface {
	entity
	send(payload []byte, related ros.SampleID) (seq int64, err error)
	acknowledged() bool
	connected() bool
}

// An endpoint is a ros.Reader or a ros.Writer. The two of a client or service share their entity,
// which ends when either is closed.
type endpoint struct {
	local
	owner   *transport
	entity  entity // nil once closed
	partner *endpoint
	index   C.size_t // in the wait set
	pending bool     // the last wait found a message for it
}

func (e *endpoint) GUID() ros.GUID { return e.guid }

func (e *endpoint) Write(payload []byte, related ros.SampleID) (int64, error) {
	if e.entity == nil {
		return 0, net.ErrClosed
	}
	if err := limits.CheckPayload(payload); err != nil {
		return 0, err
	}
	return e.entity.(sender).send(payload, related)
}

func (e *endpoint) Acknowledged() bool { return e.entity == nil || e.entity.(sender).acknowledged() }

func (e *endpoint) Connected() bool { return e.entity != nil && e.entity.(sender).connected() }

func (e *endpoint) Close() error {
	ended := e.entity
	if ended == nil {
		return nil
	}
	for _, half := range []*endpoint{e, e.partner} {
		if half != nil {
			half.entity = nil
			e.owner.remove(half)
		}
	}
	return ended.fini()
}

// settleTime is how long a subscription is given to learn of a publisher that has matched it.
const settleTime = 100 * time.Millisecond

type publisher struct {
	t         *transport
	handle    *C.rcl_publisher_t
	matched   C.size_t
	settledAt ros.Monotonic
}

func newPublisher(t *transport, name *C.char, support unsafe.Pointer, qos ros.QoS) (entity, gid, error) {
	p := &publisher{t: t, handle: alloc[C.rcl_publisher_t]()}
	options := C.rcl_publisher_get_default_options()
	setQoS(&options.qos, qos)
	err := call(func() C.rcl_ret_t {
		return C.rcl_publisher_init(p.handle, t.node, (*C.rosidl_message_type_support_t)(support), name, &options)
	})
	if err != nil {
		free(p.handle)
		return nil, gid{}, err
	}
	var id C.rmw_gid_t
	if err := call(func() C.rcl_ret_t { return C.rmw_get_gid_for_publisher(C.rcl_publisher_get_rmw_handle(p.handle), &id) }); err != nil {
		return nil, gid{}, errors.Join(err, p.fini())
	}
	return p, t.handles.onGraph(gidAt(unsafe.Pointer(&id.data))), nil
}

func (p *publisher) fini() error {
	defer free(p.handle)
	return call(func() C.rcl_ret_t { return C.rcl_publisher_fini(p.handle, p.t.node) })
}

func (p *publisher) send(payload []byte, _ ros.SampleID) (int64, error) {
	if err := p.t.buffer.set(payload); err != nil {
		return 0, err
	}
	return 0, call(func() C.rcl_ret_t { return C.rcl_publish_serialized_message(p.handle, p.t.buffer.c, nil) })
}

func (p *publisher) acknowledged() bool {
	return call(func() C.rcl_ret_t {
		return allowing(C.rcl_publisher_wait_for_all_acked(p.handle, 0), C.RCL_RET_UNSUPPORTED)
	}) == nil
}

// connected waits for the RMW's count of matched subscriptions to stop growing.
func (p *publisher) connected() bool {
	var matched C.size_t
	if call(func() C.rcl_ret_t { return C.rcl_publisher_get_subscription_count(p.handle, &matched) }) != nil {
		return false
	}
	if matched > p.matched {
		p.settledAt = p.t.Now().Add(settleTime)
	}
	p.matched = matched
	return p.t.Now() >= p.settledAt
}

type subscription struct {
	t      *transport
	handle *C.rcl_subscription_t
	info   *C.rmw_message_info_t
}

func newSubscription(t *transport, name *C.char, support unsafe.Pointer, qos ros.QoS) (entity, error) {
	handle := alloc[C.rcl_subscription_t]()
	options := C.rcl_subscription_get_default_options()
	setQoS(&options.qos, qos)
	err := call(func() C.rcl_ret_t {
		return C.rcl_subscription_init(handle, t.node, (*C.rosidl_message_type_support_t)(support), name, &options)
	})
	if err != nil {
		free(handle)
		return nil, err
	}
	return &subscription{t, handle, alloc[C.rmw_message_info_t]()}, nil
}

func (s *subscription) fini() error {
	defer free(s.handle)
	defer free(s.info)
	return call(func() C.rcl_ret_t { return C.rcl_subscription_fini(s.handle, s.t.node) })
}

func (s *subscription) enlist(index *C.size_t) C.rcl_ret_t {
	return C.rcl_wait_set_add_subscription(s.t.waitSet, s.handle, index)
}

func (s *subscription) ready(index C.size_t) bool {
	return unsafe.Slice(s.t.waitSet.subscriptions, index+1)[index] != nil
}

func (s *subscription) take(a *arrival) (bool, error) {
	took, err := taking(C.RCL_RET_SUBSCRIPTION_TAKE_FAILED, func() C.rcl_ret_t {
		return C.rcl_take_serialized_message(s.handle, s.t.buffer.c, s.info, nil)
	})
	if !took {
		return false, err
	}
	a.from = s.t.handles.onGraph(gidAt(unsafe.Pointer(&s.info.publisher_gid.data)))
	a.seq = int64(s.info.publication_sequence_number)
	if s.info.publication_sequence_number == math.MaxUint64 { // the RMW has none
		a.seq = int64(s.info.source_timestamp)
	}
	return true, nil
}

// taking runs one of rcl's take functions, which return the code empty if there is nothing.
func taking(empty C.rcl_ret_t, take func() C.rcl_ret_t) (took bool, err error) {
	err = call(func() C.rcl_ret_t {
		code := take()
		took = code == C.RCL_RET_OK
		return allowing(code, empty)
	})
	return took, err
}

// exchange is what a client and a service both have.
type exchange struct {
	t              *transport
	support        *C.rosidl_service_type_support_t
	request, reply *message
	header         *C.rmw_request_id_t
}

func (x *exchange) open(t *transport, typeName string) error {
	support, err := typeSupport(typeName, "service")
	if err != nil {
		return err
	}
	x.t, x.support, x.header = t, (*C.rosidl_service_type_support_t)(support), alloc[C.rmw_request_id_t]()
	if x.request, err = newMessage(typeName + "_Request"); err != nil {
		return err
	}
	x.reply, err = newMessage(typeName + "_Response")
	return err
}

func (x *exchange) close() {
	x.request.close()
	x.reply.close()
	free(x.header)
}

func (x *exchange) connected() bool { return true }

// took completes an arrival after a take into m.
func (x *exchange) took(a *arrival, m *message) (bool, error) {
	a.from, a.seq = gidAt(unsafe.Pointer(&x.header.writer_guid)), int64(x.header.sequence_number)
	return true, m.encode(x.t.buffer)
}

type client struct {
	exchange
	handle *C.rcl_client_t
}

func newClient(t *transport, name *C.char, typeName string, qos ros.QoS) (entity, error) {
	c := &client{handle: alloc[C.rcl_client_t]()}
	options := C.rcl_client_get_default_options()
	setQoS(&options.qos, qos)
	err := c.open(t, typeName)
	if err == nil {
		err = call(func() C.rcl_ret_t { return C.rcl_client_init(c.handle, t.node, c.support, name, &options) })
	}
	if err != nil {
		c.close()
		free(c.handle)
		return nil, err
	}
	return c, nil
}

func (c *client) fini() error {
	defer free(c.handle)
	defer c.close()
	return call(func() C.rcl_ret_t { return C.rcl_client_fini(c.handle, c.t.node) })
}

func (c *client) available() bool {
	var available C.bool
	err := call(func() C.rcl_ret_t { return C.rcl_service_server_is_available(c.t.node, c.handle, &available) })
	return err == nil && bool(available)
}

func (c *client) enlist(index *C.size_t) C.rcl_ret_t {
	return C.rcl_wait_set_add_client(c.t.waitSet, c.handle, index)
}

func (c *client) ready(index C.size_t) bool {
	return unsafe.Slice(c.t.waitSet.clients, index+1)[index] != nil
}

func (c *client) take(a *arrival) (bool, error) {
	took, err := taking(C.RCL_RET_CLIENT_TAKE_FAILED, func() C.rcl_ret_t {
		return C.rcl_take_response(c.handle, c.header, c.reply.value)
	})
	if !took {
		return false, err
	}
	return c.took(a, c.reply)
}

func (c *client) send(payload []byte, _ ros.SampleID) (int64, error) {
	if err := c.t.buffer.set(payload); err != nil {
		return 0, err
	}
	if err := c.request.decode(c.t.buffer); err != nil {
		return 0, err
	}
	var seq C.int64_t
	err := call(func() C.rcl_ret_t { return C.rcl_send_request(c.handle, c.request.value, &seq) })
	return int64(seq), err
}

// acknowledged is always true. rcl cannot tell, and a silent server must count as busy, not as dead.
func (c *client) acknowledged() bool { return true }

// A DDS RMW waits 100 ms for a new client's reader and then drops the reply. So a goroutine sends
// replies, and tries each several times.
const (
	replyAttempts     = 20
	maxWaitingReplies = 1000
)

type service struct {
	exchange
	handle  *C.rcl_service_t
	replies chan reply
	unsent  atomic.Int32
	closing atomic.Bool
	stopped chan struct{}
}

type reply struct {
	to      ros.SampleID
	payload []byte
}

func newService(t *transport, name *C.char, typeName string, qos ros.QoS) (entity, error) {
	s := &service{handle: alloc[C.rcl_service_t](), replies: make(chan reply, maxWaitingReplies), stopped: make(chan struct{})}
	options := C.rcl_service_get_default_options()
	setQoS(&options.qos, qos)
	err := s.open(t, typeName)
	if err == nil {
		err = call(func() C.rcl_ret_t { return C.rcl_service_init(s.handle, t.node, s.support, name, &options) })
	}
	if err != nil {
		s.close()
		free(s.handle)
		return nil, err
	}
	go s.sendReplies()
	return s, nil
}

func (s *service) fini() error {
	s.closing.Store(true)
	close(s.replies)
	<-s.stopped
	defer free(s.handle)
	defer s.close()
	return call(func() C.rcl_ret_t { return C.rcl_service_fini(s.handle, s.t.node) })
}

func (s *service) enlist(index *C.size_t) C.rcl_ret_t {
	return C.rcl_wait_set_add_service(s.t.waitSet, s.handle, index)
}

func (s *service) ready(index C.size_t) bool {
	return unsafe.Slice(s.t.waitSet.services, index+1)[index] != nil
}

func (s *service) take(a *arrival) (bool, error) {
	took, err := taking(C.RCL_RET_SERVICE_TAKE_FAILED, func() C.rcl_ret_t {
		return C.rcl_take_request(s.handle, s.header, s.request.value)
	})
	if !took {
		return false, err
	}
	return s.took(a, s.request)
}

func (s *service) send(payload []byte, to ros.SampleID) (int64, error) {
	if s.unsent.Load() >= maxWaitingReplies {
		return 0, errors.New("too many replies are waiting for their clients")
	}
	s.unsent.Add(1)
	s.replies <- reply{to, slices.Clone(payload)}
	return 0, nil
}

func (s *service) acknowledged() bool { return s.unsent.Load() == 0 }

func (s *service) sendReplies() {
	defer close(s.stopped)
	serialized := newBuffer()
	defer serialized.close()
	for r := range s.replies {
		// A reply that cannot be sent is lost, as it may be on the network.
		if serialized.set(r.payload) == nil && s.reply.decode(serialized) == nil {
			s.sendReply(r.to)
		}
		s.unsent.Add(-1)
	}
}

func (s *service) sendReply(to ros.SampleID) {
	header := C.rmw_request_id_t{sequence_number: C.int64_t(to.Seq)}
	*(*ros.GUID)(unsafe.Pointer(&header.writer_guid)) = to.GUID
	for range replyAttempts {
		err := call(func() C.rcl_ret_t { return C.rcl_send_response(s.handle, &header, s.reply.value) })
		if err == nil || s.closing.Load() || len(s.replies) > 0 { // one client must not hold up the others
			return
		}
	}
}
