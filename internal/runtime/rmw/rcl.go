//go:build rmw && cgo

package rmw

/*
#include <stdlib.h>
#include <rcl/rcl.h>
#include <rcl/error_handling.h>
#include <rcl/graph.h>
#include <rmw/rmw.h>

// type_hash returns the SHA-256 of an endpoint's type, or NULL if it announces none, as on Humble.
static const uint8_t *type_hash(const rmw_topic_endpoint_info_t *info) {
#ifdef ROSIDL_TYPE_HASH_SIZE
	if (info->topic_type_hash.version == 1) return info->topic_type_hash.value;
#endif
	return NULL;
}
*/
import "C"

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/btexec/btexec/pkg/ros"
)

// alloc returns zeroed C memory, which is how rcl wants its handles: it keeps pointers to them.
func alloc[T any]() *T {
	var zero T
	return (*T)(C.calloc(1, C.size_t(unsafe.Sizeof(zero))))
}

func free[T any](p *T) { C.free(unsafe.Pointer(p)) }

// call runs an rcl or rmw function, and returns the error that it has left in its thread.
func call(f func() C.rcl_ret_t) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	code := f()
	if code == C.RCL_RET_OK {
		return nil
	}
	state := C.rcutils_get_error_state()
	text := fmt.Sprintf("rcl's error %d", code)
	if C.rcutils_error_is_set() {
		text, _, _ = strings.Cut(C.GoString(&state.message[0]), ", at /")
	}
	C.rcutils_reset_error()
	return errors.New(text)
}

// allowing turns the given codes into success.
func allowing(code C.rcl_ret_t, harmless ...C.rcl_ret_t) C.rcl_ret_t {
	for _, h := range harmless {
		if code == h {
			C.rcutils_reset_error()
			return C.RCL_RET_OK
		}
	}
	return code
}

// A session is an rcl context and its one node.
type session struct {
	context *C.rcl_context_t
	node    *C.rcl_node_t // nil until join
}

func openSession(domain int, enclave string) (*session, error) {
	options := alloc[C.rcl_init_options_t]()
	defer free(options)
	if err := call(func() C.rcl_ret_t { return C.rcl_init_options_init(options, C.rcutils_get_default_allocator()) }); err != nil {
		return nil, err
	}
	defer C.rcl_init_options_fini(options)
	C.rcl_init_options_set_domain_id(options, C.size_t(domain))
	var argv []*C.char
	for _, word := range []string{"btexec", "--ros-args", "--enclave", enclave} {
		argv = append(argv, C.CString(word))
		defer free(argv[len(argv)-1])
	}
	s := &session{context: alloc[C.rcl_context_t]()}
	if err := call(func() C.rcl_ret_t { return C.rcl_init(C.int(len(argv)), &argv[0], options, s.context) }); err != nil {
		free(s.context)
		return nil, err
	}
	return s, nil
}

// implementation names the RMW that rcl has loaded.
func implementation() string { return C.GoString(C.rmw_get_implementation_identifier()) }

// join makes the node. Package ros has done the remapping, and writes to /rosout itself.
func (s *session) join(name, namespace string) error {
	cName, cNamespace := C.CString(name), C.CString(namespace)
	defer free(cName)
	defer free(cNamespace)
	options := C.rcl_node_get_default_options()
	options.enable_rosout = false
	node := alloc[C.rcl_node_t]()
	if err := call(func() C.rcl_ret_t { return C.rcl_node_init(node, cName, cNamespace, s.context, &options) }); err != nil {
		free(node)
		return err
	}
	s.node = node
	return nil
}

func (s *session) close() error {
	var errs []error
	if s.node != nil {
		errs = append(errs, call(func() C.rcl_ret_t { return C.rcl_node_fini(s.node) }))
		free(s.node)
	}
	errs = append(errs, call(func() C.rcl_ret_t { return C.rcl_shutdown(s.context) }))
	errs = append(errs, call(func() C.rcl_ret_t { return C.rcl_context_fini(s.context) }))
	free(s.context)
	return errors.Join(errs...)
}

// topics returns the names of all topics on the graph.
func (s *session) topics() ([]string, error) {
	allocator := C.rcutils_get_default_allocator()
	var list C.rcl_names_and_types_t
	if err := call(func() C.rcl_ret_t { return C.rcl_get_topic_names_and_types(s.node, &allocator, false, &list) }); err != nil {
		return nil, err
	}
	defer C.rcl_names_and_types_fini(&list)
	var names []string
	for _, name := range unsafe.Slice(list.names.data, list.names.size) {
		names = append(names, C.GoString(name))
	}
	return names, nil
}

// listings returns the publishers of a topic, or its subscriptions. A name without a leading slash
// is that of a DDS topic.
func (s *session) listings(topic string, writers bool) ([]listing, error) {
	inDDSTerms := C.bool(!strings.HasPrefix(topic, "/"))
	name := C.CString(topic)
	defer free(name)
	allocator := C.rcutils_get_default_allocator()
	var infos C.rmw_topic_endpoint_info_array_t
	err := call(func() C.rcl_ret_t {
		if writers {
			return C.rcl_get_publishers_info_by_topic(s.node, &allocator, name, inDDSTerms, &infos)
		}
		return C.rcl_get_subscriptions_info_by_topic(s.node, &allocator, name, inDDSTerms, &infos)
	})
	if err != nil {
		return nil, err
	}
	defer C.rmw_topic_endpoint_info_array_fini(&infos, &allocator)
	var listings []listing
	for _, info := range unsafe.Slice(infos.info_array, infos.size) {
		l := listing{gid: gidAt(unsafe.Pointer(&info.endpoint_gid)), typ: C.GoString(info.topic_type), writer: writers}
		if !inDDSTerms {
			l.typ = ddsType(l.typ)
		}
		if hash := C.type_hash(&info); hash != nil {
			l.hash = fmt.Sprintf("RIHS01_%x", unsafe.Slice((*byte)(hash), sha256.Size))
		}
		l.qos = ros.QoS{
			BestEffort: info.qos_profile.reliability == C.RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT,
			Latched:    info.qos_profile.durability == C.RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL,
		}
		if node := C.GoString(info.node_name); node != "_NODE_NAME_UNKNOWN_" {
			l.node = fullName(C.GoString(info.node_namespace), node)
		}
		listings = append(listings, l)
	}
	return listings, nil
}

func fullName(namespace, node string) string { return strings.TrimSuffix(namespace, "/") + "/" + node }

// gidAt reads a gid. Humble's have eight more bytes, which every RMW leaves zero.
func gidAt(p unsafe.Pointer) gid { return *(*gid)(p) }

// setQoS changes one of rcl's default profiles.
func setQoS(profile *C.rmw_qos_profile_t, qos ros.QoS) {
	profile.history, profile.depth = C.RMW_QOS_POLICY_HISTORY_KEEP_LAST, C.size_t(max(qos.Depth, 1))
	profile.reliability, profile.durability = C.RMW_QOS_POLICY_RELIABILITY_RELIABLE, C.RMW_QOS_POLICY_DURABILITY_VOLATILE
	if qos.BestEffort {
		profile.reliability = C.RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT
	}
	if qos.Latched {
		profile.durability = C.RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL
	}
	if qos.Lifespan > 0 {
		profile.lifespan = C.rmw_time_from_nsec(C.rmw_duration_t(qos.Lifespan))
	}
}
