//go:build rmw && cgo

package rmw

/*
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The part of Cyclone DDS's public API that is needed, which is the same from 0.8 to 11. The library
// is whichever the RMW has loaded, so it is neither included nor linked.
typedef struct {
	int32_t (*lookup_participant)(uint32_t domain, int32_t *list, size_t size);
	int32_t (*get_children)(int32_t entity, int32_t *list, size_t size);
	int32_t (*get_instance_handle)(int32_t entity, uint64_t *handle);
	int32_t (*get_guid)(int32_t entity, void *guid);
	void *(*get_matched_publication_data)(int32_t reader, uint64_t handle); // begins with the GUID
	void (*builtintopic_free_endpoint)(void *data);
} cyclone_api;

static bool load_cyclone(cyclone_api *dds) {
	void *rmw = dlopen("librmw_cyclonedds_cpp.so", RTLD_NOW | RTLD_NOLOAD);
#define LOAD(name) (*(void **)&dds->name = dlsym(rmw, "dds_" #name))
	return rmw && LOAD(lookup_participant) && LOAD(get_children) && LOAD(get_instance_handle) && LOAD(get_guid) &&
		LOAD(get_matched_publication_data) && LOAD(builtintopic_free_endpoint);
}

// list_children lists the participants of the domain if parent is 0.
static int32_t list_children(const cyclone_api *dds, uint32_t domain, int32_t parent, int32_t *list, size_t size) {
	return parent ? dds->get_children(parent, list, size) : dds->lookup_participant(domain, list, size);
}

// writer_guid succeeds if the entity is the writer with that handle, or a reader that is matched with it.
static bool writer_guid(const cyclone_api *dds, int32_t entity, uint64_t handle, void *guid) {
	uint64_t own;
	if (dds->get_instance_handle(entity, &own) == 0 && own == handle) return dds->get_guid(entity, guid) == 0;
	void *data = dds->get_matched_publication_data(entity, handle);
	if (!data) return false;
	memcpy(guid, data, 16);
	dds->builtintopic_free_endpoint(data);
	return true;
}
*/
import "C"

import (
	"encoding/binary"
	"errors"
	"maps"
	"unsafe"

	"github.com/btexec/btexec/pkg/ros"
)

// A handleTable makes up for rmw_cyclonedds_cpp, which lists publishers by their GUIDs but names the
// sender of a message, and a publisher of ours, by a handle of Cyclone DDS. Without the GUID, two
// buttons on one topic could not be told apart. It is nil on any other RMW.
type handleTable struct {
	dds    C.cyclone_api
	domain C.uint32_t
	gids   map[uint64]gid
}

func newHandleTable(domain int) (*handleTable, error) {
	if vendorOf(implementation()) != ros.CycloneDDS {
		return nil, nil
	}
	h := &handleTable{domain: C.uint32_t(domain), gids: map[uint64]gid{}}
	if !C.load_cyclone(&h.dds) {
		return nil, errors.New("the Cyclone DDS of rmw_cyclonedds_cpp is older than 0.8, and cannot tell who sent a message")
	}
	return h, nil
}

// onGraph returns the gid under which the graph lists a publisher. One that has already left keeps
// its handle, which is never listed.
func (h *handleTable) onGraph(id gid) gid {
	isHandle := binary.NativeEndian.Uint64(id[8:]) == 0
	if h == nil || !isHandle {
		return id
	}
	handle := binary.NativeEndian.Uint64(id[:])
	listed, known := h.gids[handle]
	if !known {
		listed = h.search(id)
		h.gids[handle] = listed
	}
	return listed
}

// search asks every reader and writer of this process for the GUID that goes with a handle.
func (h *handleTable) search(id gid) gid {
	handle := C.uint64_t(binary.NativeEndian.Uint64(id[:]))
	for _, participant := range h.children(0) {
		for _, group := range h.children(participant) { // its publishers and subscribers
			for _, endpoint := range h.children(group) {
				var guid gid
				if C.writer_guid(&h.dds, endpoint, handle, unsafe.Pointer(&guid)) {
					return guid
				}
			}
		}
	}
	return id
}

func (h *handleTable) children(parent C.int32_t) []C.int32_t {
	list := make([]C.int32_t, 64)
	for {
		count := int(C.list_children(&h.dds, h.domain, parent, &list[0], C.size_t(len(list))))
		if count <= len(list) {
			return list[:max(count, 0)] // an entity that was just deleted gives an error code
		}
		list = make([]C.int32_t, count)
	}
}

// keepOnly forgets the handles of publishers that are no longer known.
func (h *handleTable) keepOnly(known func(gid) bool) {
	if h != nil {
		maps.DeleteFunc(h.gids, func(_ uint64, id gid) bool { return !known(id) })
	}
}
