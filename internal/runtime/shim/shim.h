// The one C interface to both middlewares. It moves bytes and knows nothing of ROS.
// All calls on one participant and its endpoints come from one thread at a time.
#ifndef BTEXEC_SHIM_H
#define BTEXEC_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bt_participant bt_participant;
typedef struct bt_endpoint bt_endpoint;

typedef struct { uint8_t bytes[16]; } bt_guid;
typedef struct { char text[512]; } bt_error;

typedef struct {
  uint32_t domain;
  const char *name;
  const char *user_data;
  const char *const *properties;  // key, value, ..., NULL; any property turns security on
  // Cyclone DDS takes its network settings as configuration text.
  const char *cyclone_config;
  // Fast DDS takes them one by one.
  const char *profile_file;  // the XML file that the environment names, or ""
  bool builtin_transports;   // leave the choice of transports to Fast DDS
  bool loopback_only;
  bool no_multicast;
  bool discovery_server;
  bool alone;                // discover nobody
  const char *const *peers;  // IPv4 addresses to announce ourselves to, then NULL
  uint32_t peer_ports;       // how many participants' ports are tried on each
  uint32_t heartbeat_ns;     // how often a writer asks for the acknowledgements that it lacks
  uint32_t socket_buffer;
} bt_config;

typedef struct {
  const char *topic;
  const char *type;
  const char *user_data;
  size_t user_data_size;
  bool best_effort;
  bool latched;
  int32_t depth;
  int64_t lifespan_ns;  // 0 is for ever
} bt_spec;

enum { BT_SAMPLE, BT_MATCHED, BT_UNMATCHED, BT_READER_FOUND, BT_WRITER_FOUND, BT_LOST, BT_PARTICIPANT_FOUND, BT_PARTICIPANT_LEFT };

typedef struct {
  uint8_t kind;
  bt_guid local, remote, related;
  int64_t seq, related_seq;
  int64_t deferred_at;  // when a sample that woke nobody arrived, in ns of CLOCK_MONOTONIC; otherwise 0
  const uint8_t *payload;
  size_t size;
  bt_spec found;
  bool clean;  // of BT_LOST: it was withdrawn, or its participant left in order
} bt_event;

// The caller's memory, through which middleware threads wake it. All but ring is atomic.
typedef struct {
  // NULL if the queue is empty. If it has one event, that may stand here, and changing it to NULL does
  // what bt_next would. Otherwise it is the bell's own address.
  const void *news;
  uint32_t sleeping;  // 1 while the caller sleeps, or is about to; whoever lowers it writes to ring
  int32_t ring;       // an eventfd
} bt_bell;

// Each of these is defined only if its middleware is built in. They return NULL on failure.
bt_participant *bt_open_fastdds(const bt_config *, bt_bell *, bt_error *);
bt_participant *bt_open_cyclone(const bt_config *, bt_bell *, bt_error *);

bt_guid bt_participant_guid(bt_participant *);
// Whether a peer's first answer may be missed, so that it is found only by its next announcement.
bool bt_slow_discovery(bt_participant *);
// Closes a participant whose endpoints have all been closed.
void bt_close(bt_participant *);
// Returns the oldest event, valid until the next call, or NULL.
const bt_event *bt_next(bt_participant *);

bt_endpoint *bt_create(bt_participant *, const bt_spec *, bool writer, bt_error *);
bt_guid bt_endpoint_guid(bt_endpoint *);
void bt_destroy(bt_participant *, bt_endpoint *);
// Returns the sample's sequence number, 0 if the middleware does not tell, or -1 on failure.
int64_t bt_write(bt_endpoint *, const uint8_t *, size_t, bt_guid related, int64_t related_seq);
bool bt_acknowledged(bt_endpoint *);
// While this is on, a small sample with the same bytes as its writer's last one wakes nobody, and
// takes the place of an earlier such sample that is still waiting.
void bt_defer_repeats(bt_endpoint *reader, bool on);

#ifdef __cplusplus
}
#endif
#endif
