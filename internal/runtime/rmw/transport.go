//go:build rmw && cgo

package rmw

/*
#include <rcl/rcl.h>
*/
import "C"

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/internal/runtime/discovery"
	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/ros"
)

// BuiltIn reports whether this binary has the transport.
const BuiltIn = true

type transport struct {
	*session
	config    Config
	process   ros.Prefix
	start     time.Time
	discovery *discovery.Wait
	graph     *graph
	handles   *handleTable
	survey    survey
	endpoints []*endpoint // by age
	created   int
	buffer    buffer

	waitSet *C.rcl_wait_set_t
	index   *C.size_t // where rcl says which place in it an entity has
	resize  bool      // endpoints have come or gone since the last wait
	waited  bool      // no messages were taken since the last wait

	wakeMu sync.Mutex // keeps Close from freeing the alarm under a Wake
	alarm  *C.rcl_guard_condition_t
	woken  atomic.Bool

	arrivals []arrival
	events   []ros.Event // from head on
	head     int
	payloads []byte // of the events
}

// Open starts an rcl context on the RMW that the process's environment names. rcl reads the other
// variables itself. The transport is of no use until ros.NewNode has given it a name.
func Open(config Config) (ros.Transport, error) {
	var s *session
	err := config.during(func() (err error) {
		s, err = openSession(config.Domain, config.Enclave)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("rcl cannot join domain %d: %w", config.Domain, err)
	}
	t := &transport{
		session: s, config: config, process: prefixOf(rand.Text()), start: time.Now(), buffer: newBuffer(),
		waitSet: alloc[C.rcl_wait_set_t](), index: alloc[C.size_t](), alarm: alloc[C.rcl_guard_condition_t](),
	}
	t.handles, err = newHandleTable(config.Domain)
	err = errors.Join(err,
		call(func() C.rcl_ret_t {
			return C.rcl_guard_condition_init(t.alarm, s.context, C.rcl_guard_condition_get_default_options())
		}),
		call(func() C.rcl_ret_t {
			return C.rcl_wait_set_init(t.waitSet, 0, guardConditions, 0, 0, 0, 0, s.context, C.rcutils_get_default_allocator())
		}))
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *transport) Join(name, namespace string) error {
	if t.node != nil {
		return errors.New("the transport already has a node")
	}
	// An RMW may start its middleware only now, with its first node.
	if err := t.config.during(func() error { return t.join(name, namespace) }); err != nil {
		return fmt.Errorf("%s cannot make the node: %w", implementation(), err)
	}
	t.graph = newGraph(fullName(namespace, name), implementation())
	t.discovery = discovery.Start(t.config.DiscoveryWait, t.Wake)
	return nil
}

// SlowDiscovery reports whether a new participant may take seconds to find a peer. Fast DDS
// announces itself before it listens, and a peer whose answer is missed repeats it after 3 s.
func (t *transport) SlowDiscovery() bool { return vendorOf(implementation()) == ros.FastDDS }

func (t *transport) RMW() string           { return implementation() }
func (t *transport) Vendor() ros.Vendor    { return ros.AnyRMW }
func (t *transport) Participant() ros.GUID { return guidOf(t.process, "") }
func (t *transport) Now() ros.Monotonic    { return ros.Monotonic(time.Since(t.start)) }
func (t *transport) Wall() time.Time       { return time.Now() }
func (t *transport) Virtual() bool         { return false }

func (t *transport) NewReader(e ros.Endpoint) (ros.Reader, error) { return t.newTopicEnd(e, false) }
func (t *transport) NewWriter(e ros.Endpoint) (ros.Writer, error) { return t.newTopicEnd(e, true) }

var errNoNode = errors.New("the transport has no node")

func (t *transport) newTopicEnd(spec ros.Endpoint, writer bool) (ros.Writer, error) {
	if t.graph == nil {
		return nil, errNoNode
	}
	if err := limits.CheckDepth(spec.QoS.Depth); err != nil {
		return nil, err
	}
	name, typeName, _ := spec.AsTopic()
	support, err := typeSupport(typeName, "message")
	if err != nil {
		return nil, err
	}
	cName := C.CString(name)
	defer free(cName)
	e := &endpoint{local: local{Endpoint: spec, name: name, role: topicRole, writer: writer}}
	if writer {
		e.entity, e.gid, err = newPublisher(t, cName, support, spec.QoS)
	} else {
		e.entity, err = newSubscription(t, cName, support, spec.QoS)
	}
	if err != nil {
		return nil, err
	}
	t.add(e)
	return e, nil
}

func (t *transport) NewPair(read, write ros.Endpoint) (ros.Reader, ros.Writer, error) {
	if t.graph == nil {
		return nil, nil, errNoNode
	}
	role, create, requests := clientRole, newClient, write
	if _, _, isService := read.AsRequests(); isService {
		role, create, requests = serviceRole, newService, read
	}
	name, typeName, _ := requests.AsRequests()
	cName := C.CString(name)
	defer free(cName)
	shared, err := create(t, cName, typeName, requests.QoS)
	if err != nil {
		return nil, nil, err
	}
	reader := &endpoint{local: local{Endpoint: read, name: name, role: role}, entity: shared}
	writer := &endpoint{local: local{Endpoint: write, name: name, role: role, writer: true}, entity: shared, partner: reader}
	reader.partner = writer
	t.add(reader)
	t.add(writer)
	return reader, writer, nil
}

func (t *transport) add(e *endpoint) {
	t.created++
	e.owner, e.guid = t, guidOf(t.process, strconv.Itoa(t.created))
	t.endpoints = append(t.endpoints, e)
	t.graph.add(&e.local)
	t.resize = true
	t.survey.graphChanged()
}

func (t *transport) remove(e *endpoint) {
	t.endpoints = slices.DeleteFunc(t.endpoints, func(other *endpoint) bool { return other == e })
	t.graph.remove(&e.local)
	t.resize = true
	t.survey.graphChanged()
}

// linger is the longest that Close waits for its last messages to be acknowledged.
const linger = 200 * time.Millisecond

func (t *transport) Close() error {
	if t.waitSet == nil {
		return nil
	}
	var errs []error
	deadline := t.Now().Add(linger)
	for _, e := range slices.Clone(t.endpoints) {
		for e.writer && !e.Acknowledged() && t.Now() < deadline {
			time.Sleep(time.Millisecond)
		}
		errs = append(errs, e.Close())
	}
	if t.discovery != nil {
		t.discovery.Stop()
	}
	t.wakeMu.Lock()
	defer t.wakeMu.Unlock()
	errs = append(errs,
		call(func() C.rcl_ret_t { return C.rcl_wait_set_fini(t.waitSet) }),
		call(func() C.rcl_ret_t { return C.rcl_guard_condition_fini(t.alarm) }),
		t.close())
	free(t.waitSet)
	free(t.index)
	free(t.alarm)
	t.buffer.close()
	t.waitSet, t.alarm, t.graph, t.events, t.head = nil, nil, nil, nil, 0
	return errors.Join(errs...)
}
