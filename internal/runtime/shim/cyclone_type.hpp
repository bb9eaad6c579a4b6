// A Cyclone DDS type whose samples are their own serialized bytes. The interface it implements
// is that of Cyclone DDS 0.10 and 11.
#pragma once

#if !__has_include(<dds/dds.h>)
#error "Cyclone DDS not found: install cyclonedds-dev, or build with -tags nocyclone"
#endif

#include <dds/dds.h>
#include <dds/version.h>

#if DDS_VERSION_MAJOR == 11
#include <dds/ddsi/ddsi_radmin.h>
#elif DDS_VERSION_MAJOR == 0 && DDS_VERSION_MINOR == 10
#include <dds/ddsi/q_radmin.h>
#define ddsi_rdata nn_rdata
#define DDSI_RMSG_PAYLOADOFF NN_RMSG_PAYLOADOFF
#define DDSI_RDATA_PAYLOAD_OFF NN_RDATA_PAYLOAD_OFF
#else
#error "Cyclone DDS must be 0.10 or 11: build with -tags nocyclone"
#endif
#include <dds/ddsi/ddsi_serdata.h>

#include <algorithm>

#include "middleware.hpp"

namespace btexec::cyclone {

struct RawSample : ddsi_serdata {
  RawSample(const ddsi_sertype *of, ddsi_serdata_kind as, Bytes content) : bytes(std::move(content)) {
    ddsi_serdata_init(this, of, as);
  }
  Bytes bytes;
};

inline const Bytes &bytes_of(const ddsi_serdata *d) { return static_cast<const RawSample *>(d)->bytes; }

inline ddsi_serdata *from_fragments(const ddsi_sertype *type, ddsi_serdata_kind kind, const ddsi_rdata *fragment,
                                    size_t size) try {
  Bytes bytes(size);
  // Fragments come in order and may overlap.
  for (size_t have = 0; fragment; fragment = fragment->nextfrag) {
    size_t end = std::min<size_t>(fragment->maxp1, size);
    if (end <= have) continue;
    const uint8_t *from = DDSI_RMSG_PAYLOADOFF(fragment->rmsg, DDSI_RDATA_PAYLOAD_OFF(fragment));
    std::memcpy(bytes.data.get() + have, from + (have - fragment->min), end - have);
    have = end;
  }
  return new RawSample(type, kind, std::move(bytes));
} catch (const std::bad_alloc &) {
  return nullptr;
}

inline ddsi_serdata *from_pieces(const ddsi_sertype *type, ddsi_serdata_kind kind, ddsrt_msg_iovlen_t count,
                                 const ddsrt_iovec_t *piece, size_t size) {
  Bytes bytes(size);
  for (size_t have = 0; count > 0; --count, ++piece) {
    size_t n = std::min(piece->iov_len, size - have);
    std::memcpy(bytes.data.get() + have, piece->iov_base, n);
    have += n;
  }
  return new RawSample(type, kind, std::move(bytes));
}

// Topics have no key, so every key is the same empty one.
inline ddsi_serdata *empty_key(const ddsi_sertype *type) {
  static const uint8_t header[] = {0, 1, 0, 0};
  return new RawSample(type, SDK_KEY, Bytes(header, sizeof header));
}

inline ddsi_serdata_ops sample_ops() {
  ddsi_serdata_ops o{};
  o.eqkey = [](auto, auto) { return true; };
  o.get_size = [](auto d) { return static_cast<uint32_t>(bytes_of(d).padded()); };
  o.from_ser = from_fragments;
  o.from_ser_iov = from_pieces;
  o.from_keyhash = [](auto type, auto) { return empty_key(type); };
  o.from_sample = [](auto type, auto, auto) { return empty_key(type); };
  o.to_ser = [](auto d, size_t at, size_t n, void *to) { std::memcpy(to, bytes_of(d).data.get() + at, n); };
  o.to_ser_ref = [](auto d, size_t at, size_t n, ddsrt_iovec_t *ref) {
    ref->iov_base = bytes_of(d).data.get() + at;
    ref->iov_len = n;
    return ddsi_serdata_ref(d);
  };
  o.to_ser_unref = [](auto d, auto) { ddsi_serdata_unref(d); };
  o.to_sample = [](auto, auto, auto, auto) { return false; };
  o.to_untyped = [](auto d) {
    ddsi_serdata *key = empty_key(d->type);
    key->type = nullptr;
    return key;
  };
  o.untyped_to_sample = [](auto, auto, auto, auto, auto) { return true; };
  o.free = [](auto d) { delete static_cast<RawSample *>(d); };
  o.print = [](auto, auto, char *to, size_t n) { return static_cast<size_t>(std::snprintf(to, n, "(bytes)")); };
  o.get_keyhash = [](auto, ddsi_keyhash *hash, bool) { *hash = {}; };
  return o;
}

inline ddsi_sertype_ops type_ops() {
  ddsi_sertype_ops o{};
  o.version = ddsi_sertype_v0;
  o.free = [](ddsi_sertype *type) {
    ddsi_sertype_fini(type);
    delete type;
  };
  o.zero_samples = [](auto, auto, auto) {};
  o.realloc_samples = [](auto, auto, auto, auto, auto) {};
  o.free_samples = [](auto, auto, auto, auto) {};
  o.equal = [](auto, auto) { return true; };  // the names are known to be equal
  o.hash = [](auto) { return 0u; };
  return o;
}

inline ddsi_sertype *new_raw_type(const char *name) {
  static const ddsi_sertype_ops for_type = type_ops();
  static const ddsi_serdata_ops for_samples = sample_ops();
  auto *type = new ddsi_sertype{};
  ddsi_sertype_init_flags(type, name, &for_type, &for_samples, DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
  type->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
  return type;
}

}  // namespace btexec::cyclone
