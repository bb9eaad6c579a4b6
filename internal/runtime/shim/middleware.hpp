// What a middleware implements, and the queue through which its threads reach the caller.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#include "shim.h"

namespace btexec {

// Bytes is a payload, zero-padded to a multiple of four as RTPS sends it. Copies share it.
struct Bytes {
  Bytes() = default;
  explicit Bytes(size_t n) : data(new uint8_t[(n + 3) & ~size_t{3}]), size(n) {
    std::memset(data.get() + n, 0, padded() - n);
  }
  Bytes(const uint8_t *from, size_t n) : Bytes(n) { std::memcpy(data.get(), from, n); }
  size_t padded() const { return (size + 3) & ~size_t{3}; }

  std::shared_ptr<uint8_t[]> data;
  size_t size = 0;
};

// An Event owns what a bt_event points to.
struct Event {
  Event(uint8_t kind, bt_guid remote, bt_endpoint *to = nullptr) : local(to) {
    view.kind = kind;
    view.remote = remote;
  }

  bt_event view{};
  bt_endpoint *local;
  Bytes payload;
  std::string topic, type, user_data;
};

inline Event lost_event(bt_guid remote, bool clean) {
  Event e(BT_LOST, remote);
  e.view.clean = clean;
  return e;
}

// Neither middleware says why an endpoint is gone. But each ends leases on a thread of its own,
// and calls the listeners from there.
inline std::string thread_name() {
  char name[16] = "";
  pthread_getname_np(pthread_self(), name, sizeof name);
  return name;
}

// Repeats remembers the last small sample of each of a reader's writers.
class Repeats {
 public:
  // Notes a sample, and reports whether it has the same bytes as its writer's last.
  bool note(const bt_guid &writer, const Bytes &payload);

 private:
  static constexpr size_t kMaxWriters = 16, kMaxSize = 1024;
  std::deque<std::pair<bt_guid, Bytes>> last_;
};

// An Inbox holds events in order of arrival. Each reader has a share of its own, its depth, so a
// flood on one topic evicts only that topic. Nothing large is copied or freed while the lock is held.
class Inbox {
 public:
  explicit Inbox(bt_bell *bell) : bell_(bell) {}
  void post(Event &&);
  const bt_event *next();
  // Drops the events of an endpoint that will post no more.
  void forget(const bt_endpoint *);

 private:
  // Each change of the queue stands between these two, with the lock held. withdraw takes back an
  // event in the bell, or notes that the caller has taken it; offer shows the queue in the bell again.
  // Events that are no longer needed go to done.
  void withdraw(std::list<Event> &done);
  void offer();
  void take_oldest(std::list<Event> &done);
  // Counts a new sample against its reader's share.
  void make_room(std::list<Event>::iterator sample, std::list<Event> &done);

  bt_bell *bell_;
  std::mutex mutex_;
  std::list<Event> queue_;
  std::list<Event> current_;  // what the caller took last
};

// guarded turns an exception into a bt_error and a null result.
template <class F>
auto guarded(bt_error *error, F f) -> decltype(f()) {
  try {
    return f();
  } catch (const std::exception &e) {
    std::snprintf(error->text, sizeof error->text, "%s", e.what());
    return nullptr;
  }
}

}  // namespace btexec

// A reader or writer. Its middleware may post events for it from construction until stop returns.
struct bt_endpoint {
  bt_endpoint(btexec::Inbox &to, const bt_spec &spec) : inbox(to), depth(spec.depth) {}
  virtual ~bt_endpoint() = default;
  virtual void start(const bt_spec &, bool writer) = 0;  // throws
  virtual void stop() = 0;                               // also after a failed start
  virtual int64_t write(const uint8_t *, size_t, const bt_guid &related, int64_t related_seq) = 0;
  virtual bool acknowledged() = 0;

  btexec::Inbox &inbox;
  bt_guid guid{};
  std::atomic<bool> started{false};  // guid is set
  const size_t depth;
  std::atomic<bool> defers_repeats{false};

  // These are the inbox's to use.
  std::deque<std::list<btexec::Event>::iterator> samples;  // those waiting
  btexec::Repeats repeats;
};

struct bt_participant {
  explicit bt_participant(bt_bell *bell) : inbox(bell) {}
  virtual ~bt_participant() = default;
  virtual bt_endpoint *endpoint(const bt_spec &) = 0;

  btexec::Inbox inbox;
  bt_guid guid{};
  bool slow_discovery = false;
};
