//go:build linux

// The half of shim.h that is the same for both middlewares.
#include <sys/eventfd.h>

#include <algorithm>
#include <chrono>

#include "middleware.hpp"

namespace btexec {

namespace {

// describe completes the view of an event that is about to be handed out.
const bt_event *describe(Event &e) {
  // An endpoint can match before its GUID is known, so that is filled in only now.
  if (e.local) e.view.local = e.local->guid;
  e.view.payload = e.payload.data.get();
  e.view.size = e.payload.size;
  e.view.found.topic = e.topic.c_str();
  e.view.found.type = e.type.c_str();
  e.view.found.user_data = e.user_data.data();
  e.view.found.user_data_size = e.user_data.size();
  return &e.view;
}

bool same(const bt_guid &a, const bt_guid &b) { return std::memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0; }

}  // namespace

bool Repeats::note(const bt_guid &writer, const Bytes &payload) {
  auto at = std::find_if(last_.begin(), last_.end(), [&](auto &last) { return same(last.first, writer); });
  if (at == last_.end()) {
    if (last_.size() == kMaxWriters) last_.pop_front();
    at = last_.insert(last_.end(), {writer, Bytes()});
  }
  Bytes &last = at->second;
  bool repeats = last.data && last.size == payload.size && std::memcmp(last.data.get(), payload.data.get(), last.size) == 0;
  if (!repeats) last = payload.size <= kMaxSize ? payload : Bytes();
  return repeats;
}

void Inbox::make_room(std::list<Event>::iterator sample, std::list<Event> &done) {
  bt_endpoint &reader = *sample->local;
  auto &waiting = reader.samples;
  auto drop = [&](auto at) {
    done.splice(done.end(), queue_, *at);
    waiting.erase(at);
  };
  // A deferred sample must not be evicted while the caller sleeps, so a share that fills up wakes it.
  if (reader.repeats.note(sample->view.remote, sample->payload) && reader.defers_repeats && waiting.size() < reader.depth / 2) {
    sample->view.deferred_at = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    auto before = std::find_if(waiting.rbegin(), waiting.rend(), [&](auto e) { return same(e->view.remote, sample->view.remote); });
    if (before != waiting.rend() && (*before)->view.deferred_at != 0) drop(std::prev(before.base()));
  }
  if (waiting.size() >= reader.depth) drop(waiting.begin());
  waiting.push_back(sample);
}

void Inbox::withdraw(std::list<Event> &done) {
  bool taken = !__atomic_exchange_n(&bell_->news, bell_, __ATOMIC_SEQ_CST);
  if (taken && !queue_.empty()) take_oldest(done);
}

void Inbox::take_oldest(std::list<Event> &done) {
  done.splice(done.end(), current_);
  current_.splice(current_.end(), queue_, queue_.begin());
  if (current_.front().view.kind == BT_SAMPLE) current_.front().local->samples.pop_front();
}

void Inbox::offer() {
  if (queue_.empty()) {
    __atomic_store_n(&bell_->news, nullptr, __ATOMIC_SEQ_CST);
  } else if (Event &e = queue_.front(); queue_.size() == 1 && (!e.local || e.local->started)) {
    __atomic_store_n(&bell_->news, describe(e), __ATOMIC_SEQ_CST);
  }
}

void Inbox::post(Event &&event) {
  std::list<Event> fresh, done;
  auto at = fresh.insert(fresh.end(), std::move(event));
  {
    std::lock_guard lock(mutex_);
    withdraw(done);
    if (at->view.kind == BT_SAMPLE) make_room(at, done);
    queue_.splice(queue_.end(), fresh);
    offer();
    if (at->view.deferred_at != 0) return;
  }
  if (__atomic_exchange_n(&bell_->sleeping, 0, __ATOMIC_SEQ_CST) != 0) eventfd_write(bell_->ring, 1);
}

const bt_event *Inbox::next() {
  std::list<Event> done;
  std::lock_guard lock(mutex_);
  withdraw(done);
  bool any = !queue_.empty();
  if (any) take_oldest(done);
  offer();
  return any ? describe(current_.front()) : nullptr;
}

void Inbox::forget(const bt_endpoint *endpoint) {
  std::list<Event> done;
  std::lock_guard lock(mutex_);
  withdraw(done);
  for (auto it = queue_.begin(); it != queue_.end();) {
    auto at = it++;
    if (at->local == endpoint) done.splice(done.end(), queue_, at);
  }
  offer();
}

}  // namespace btexec

bt_guid bt_participant_guid(bt_participant *p) { return p->guid; }

bool bt_slow_discovery(bt_participant *p) { return p->slow_discovery; }

void bt_close(bt_participant *p) { delete p; }

const bt_event *bt_next(bt_participant *p) { return p->inbox.next(); }

bt_endpoint *bt_create(bt_participant *p, const bt_spec *spec, bool writer, bt_error *error) {
  bt_endpoint *e = p->endpoint(*spec);
  bt_endpoint *started = btexec::guarded(error, [&] {
    e->start(*spec, writer);
    e->started = true;
    return e;
  });
  if (!started) bt_destroy(p, e);
  return started;
}

bt_guid bt_endpoint_guid(bt_endpoint *e) { return e->guid; }

void bt_destroy(bt_participant *p, bt_endpoint *e) {
  e->stop();
  p->inbox.forget(e);
  delete e;
}

int64_t bt_write(bt_endpoint *e, const uint8_t *data, size_t size, bt_guid related, int64_t related_seq) {
  try {
    return e->write(data, size, related, related_seq);
  } catch (const std::exception &) {
    return -1;
  }
}

bool bt_acknowledged(bt_endpoint *e) { return e->acknowledged(); }

void bt_defer_repeats(bt_endpoint *e, bool on) { e->defers_repeats = on; }
