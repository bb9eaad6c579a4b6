//go:build linux

// The half of shim.h that is the same for both middlewares.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "middleware.hpp"

namespace btexec {

void Inbox::publish_count() {
  __atomic_store_n(&bell_->waiting, static_cast<uint32_t>(queue_.size()), __ATOMIC_SEQ_CST);
}

void Inbox::post(Event &&event) {
  std::list<Event> fresh, evicted;
  auto at = fresh.insert(fresh.end(), std::move(event));
  {
    std::lock_guard lock(mutex_);
    if (at->view.kind == BT_SAMPLE) {
      auto &samples = at->local->samples;
      if (samples.size() >= at->local->depth) {
        evicted.splice(evicted.end(), queue_, samples.front());
        samples.pop_front();
      }
      samples.push_back(at);
    }
    queue_.splice(queue_.end(), fresh);
    publish_count();
  }
  if (__atomic_exchange_n(&bell_->sleeping, 0, __ATOMIC_SEQ_CST) != 0) {
    syscall(SYS_futex, &bell_->sleeping, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
  }
}

const bt_event *Inbox::next() {
  current_.clear();
  {
    std::lock_guard lock(mutex_);
    if (queue_.empty()) return nullptr;
    current_.splice(current_.end(), queue_, queue_.begin());
    if (current_.front().view.kind == BT_SAMPLE) current_.front().local->samples.pop_front();
    publish_count();
  }
  Event &e = current_.front();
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

void Inbox::forget(const bt_endpoint *endpoint) {
  std::list<Event> dropped;
  std::lock_guard lock(mutex_);
  for (auto it = queue_.begin(); it != queue_.end();) {
    auto at = it++;
    if (at->local == endpoint) dropped.splice(dropped.end(), queue_, at);
  }
  publish_count();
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
