//go:build linux

// The half of shim.h that is the same for both middlewares.
#include <sys/eventfd.h>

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

}  // namespace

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
    if (at->view.kind == BT_SAMPLE) {
      auto &samples = at->local->samples;
      if (samples.size() >= at->local->depth) {
        done.splice(done.end(), queue_, samples.front());
        samples.pop_front();
      }
      samples.push_back(at);
    }
    queue_.splice(queue_.end(), fresh);
    offer();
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
