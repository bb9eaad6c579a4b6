//go:build rmw && cgo

package rmw

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include <rcl/rcl.h>
#include <rmw/rmw.h>

static void *call_maker(void *f) { return ((void *(*)(void))f)(); }
static void call_destroyer(void *f, void *message) { ((void (*)(void *))f)(message); }
*/
import "C"

import (
	"fmt"
	"path"
	"strings"
	"unsafe"
)

// ddsType turns pkg/msg/Name into the name that a ros.Endpoint has for it.
func ddsType(name string) string {
	scope, base := path.Split(name)
	return strings.ReplaceAll(scope, "/", "::") + "dds_::" + base + "_"
}

// lookUp returns a symbol of one of the libraries that rosidl generates for a type's package. In the
// symbol's name, $ stands for the type.
func lookUp(typeName, library, symbol string) (unsafe.Pointer, error) {
	pkg, _, _ := strings.Cut(typeName, "/")
	file := C.CString("lib" + pkg + "__" + library + ".so")
	defer free(file)
	name := C.CString(strings.ReplaceAll(symbol, "$", strings.ReplaceAll(typeName, "/", "__")))
	defer free(name)
	// The library is never closed: an RMW may use it until the process ends.
	if handle := C.dlopen(file, C.RTLD_NOW); handle != nil {
		if address := C.dlsym(handle, name); address != nil {
			return address, nil
		}
	}
	return nil, fmt.Errorf("%s needs %s compiled into %s; %w", implementation(), typeName, C.GoString(file), ErrNotCompiled)
}

// typeSupport returns the type support of a "message" or a "service".
func typeSupport(typeName, kind string) (unsafe.Pointer, error) {
	get, err := lookUp(typeName, "rosidl_typesupport_c", "rosidl_typesupport_c__get_"+kind+"_type_support_handle__$")
	if err != nil {
		return nil, err
	}
	return C.call_maker(get), nil
}

// A message is a C message of one type. rcl takes requests and replies only in that form.
type message struct {
	support *C.rosidl_message_type_support_t
	value   unsafe.Pointer
	destroy unsafe.Pointer
}

func newMessage(typeName string) (*message, error) {
	support, err := typeSupport(typeName, "message")
	if err != nil {
		return nil, err
	}
	create, err := lookUp(typeName, "rosidl_generator_c", "$__create")
	if err != nil {
		return nil, err
	}
	destroy, err := lookUp(typeName, "rosidl_generator_c", "$__destroy")
	if err != nil {
		return nil, err
	}
	return &message{(*C.rosidl_message_type_support_t)(support), C.call_maker(create), destroy}, nil
}

// close does nothing to a nil message.
func (m *message) close() {
	if m != nil {
		C.call_destroyer(m.destroy, m.value)
	}
}

func (m *message) decode(from buffer) error {
	return call(func() C.rcl_ret_t { return C.rmw_deserialize(from.c, m.support, m.value) })
}

func (m *message) encode(to buffer) error {
	return call(func() C.rcl_ret_t { return C.rmw_serialize(m.value, m.support, to.c) })
}

// A buffer holds one serialized message, in memory that rcl may resize.
type buffer struct{ c *C.rcl_serialized_message_t }

func newBuffer() buffer {
	const initialSize = 256
	b, allocator := buffer{alloc[C.rcl_serialized_message_t]()}, C.rcutils_get_default_allocator()
	C.rcutils_uint8_array_init(b.c, initialSize, &allocator)
	return b
}

func (b buffer) close() {
	C.rcutils_uint8_array_fini(b.c)
	free(b.c)
}

func (b buffer) bytes() []byte { return unsafe.Slice((*byte)(b.c.buffer), b.c.buffer_length) }

func (b buffer) set(payload []byte) error {
	size := C.size_t(len(payload))
	if size > b.c.buffer_capacity {
		if err := call(func() C.rcl_ret_t { return C.rcutils_uint8_array_resize(b.c, size) }); err != nil {
			return err
		}
	}
	b.c.buffer_length = size
	copy(b.bytes(), payload)
	return nil
}
