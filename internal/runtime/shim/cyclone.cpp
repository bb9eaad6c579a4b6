//go:build linux && !nocyclone

// shim.h on Cyclone DDS.
#include <map>
#include <set>

#include "cyclone_type.hpp"

namespace btexec::cyclone {
namespace {

using Qos = std::unique_ptr<dds_qos_t, decltype(&dds_delete_qos)>;
using Listener = std::unique_ptr<dds_listener_t, decltype(&dds_delete_listener)>;

dds_entity_t check(dds_entity_t result, const char *what) {
  if (result < 0) throw std::runtime_error(std::string(what) + ": " + dds_strretcode(result));
  return result;
}

bt_guid from_cyclone(const dds_guid_t &g) {
  bt_guid out;
  std::memcpy(out.bytes, g.v, sizeof out.bytes);
  return out;
}

bt_guid guid_of(dds_entity_t entity) {
  dds_guid_t g;
  check(dds_get_guid(entity, &g), "no GUID");
  return from_cyclone(g);
}

// Peers knows the endpoints on the network, of which listeners and samples give only a handle.
// Cyclone DDS says that one is gone before it has delivered its last samples and unmatched it, so
// Peers holds that news back until then.
class Peers {
 public:
  explicit Peers(Inbox &inbox) : inbox_(inbox) {}

  void found(dds_instance_handle_t handle, Event &&news) {
    std::lock_guard lock(mutex_);
    if (peers_.emplace(handle, Peer{news.view.remote}).second) inbox_.post(std::move(news));
  }

  void lost(dds_instance_handle_t handle, bool clean) {
    std::lock_guard lock(mutex_);
    auto at = peers_.find(handle);
    if (at == peers_.end()) return;
    at->second.gone = true;
    at->second.clean = clean;
    settle(at);
  }

  void match(dds_instance_handle_t handle, bt_endpoint *ours) {
    std::lock_guard lock(mutex_);
    auto at = peers_.find(handle);
    if (at != peers_.end() && at->second.matched.insert(ours).second) inbox_.post(Event(BT_MATCHED, at->second.guid, ours));
  }

  void unmatch(dds_instance_handle_t handle, bt_endpoint *ours) {
    std::lock_guard lock(mutex_);
    auto at = peers_.find(handle);
    if (at == peers_.end() || !at->second.matched.erase(ours)) return;
    inbox_.post(Event(BT_UNMATCHED, at->second.guid, ours));
    settle(at);
  }

  // Ends the matches of an endpoint that was deleted.
  void forget(bt_endpoint *ours) {
    std::lock_guard lock(mutex_);
    for (auto next = peers_.begin(); next != peers_.end();) {
      auto at = next++;
      at->second.matched.erase(ours);
      settle(at);
    }
  }

  void deliver(dds_instance_handle_t writer, Event &&sample) {
    std::lock_guard lock(mutex_);
    auto at = peers_.find(writer);
    if (at == peers_.end()) return;
    sample.view.remote = at->second.guid;
    inbox_.post(std::move(sample));
  }

 private:
  struct Peer {
    bt_guid guid;
    std::set<bt_endpoint *> matched{};
    bool gone = false, clean = false;
  };
  using Map = std::map<dds_instance_handle_t, Peer>;

  void settle(Map::iterator at) {
    if (!at->second.gone || !at->second.matched.empty()) return;
    inbox_.post(lost_event(at->second.guid, at->second.clean));
    peers_.erase(at);
  }

  Inbox &inbox_;
  std::mutex mutex_;
  Map peers_;
};

// Departures remembers how the latest participants left. Cyclone DDS reports that a participant is
// gone before it does so for its endpoints.
class Departures {
 public:
  void add(const dds_guid_t &participant) {
    if (latest_.size() == kRemembered) latest_.pop_front();
    latest_.push_back({participant, true});
  }

  void remove(const dds_guid_t &participant) {
    latest_.remove_if([&](const Departure &d) { return same_participant(d.guid, participant); });
  }

  // A lease has ended. Another thread may have taken that news from the reader, so it could be any.
  void lease_ended() {
    for (auto &d : latest_) d.clean = false;
  }

  bool left_in_order(const dds_guid_t &endpoint) const {
    return std::all_of(latest_.begin(), latest_.end(),
                       [&](const Departure &d) { return d.clean || !same_participant(d.guid, endpoint); });
  }

 private:
  struct Departure {
    dds_guid_t guid;
    bool clean;
  };
  static constexpr size_t kRemembered = 64;
  static bool same_participant(const dds_guid_t &a, const dds_guid_t &b) { return std::memcmp(a.v, b.v, 12) == 0; }

  std::list<Departure> latest_;
};

// A Domain is a use of the sockets and threads that a process's participants share.
class Domain {
 public:
  Domain(uint32_t id, const char *config) : id_(id) {
    std::lock_guard lock(mutex_);
    auto at = open_.find(id);
    if (at == open_.end()) {
      dds_entity_t entity = check(dds_create_domain(id, config), "the configuration or the network is unusable");
      at = open_.emplace(id, Shared{entity, config, 0}).first;
    } else if (at->second.config != config) {
      throw std::runtime_error("this process already uses the domain with other settings");
    }
    ++at->second.users;
  }
  ~Domain() {
    std::lock_guard lock(mutex_);
    auto at = open_.find(id_);
    if (--at->second.users > 0) return;
    dds_delete(at->second.entity);
    open_.erase(at);
  }

 private:
  struct Shared {
    dds_entity_t entity;
    std::string config;
    int users;
  };
  static inline std::mutex mutex_;
  static inline std::map<uint32_t, Shared> open_;
  uint32_t id_;
};

struct Participant final : bt_participant {
  Participant(const bt_config &config, bt_bell *bell)
      : bt_participant(bell), domain(config.domain, config.cyclone_config) {}

  void open(const bt_config &config) {
#ifndef DDS_HAS_SECURITY
    if (*config.properties) throw std::runtime_error("this Cyclone DDS was built without security");
#endif
    Qos q(dds_create_qos(), dds_delete_qos);
    dds_qset_userdata(q.get(), config.user_data, std::strlen(config.user_data));
    for (auto *p = config.properties; *p; p += 2) dds_qset_prop(q.get(), p[0], p[1]);
    participant = check(dds_create_participant(config.domain, q.get(), nullptr), "no participant was made");
    guid = guid_of(participant);
    watch<BT_PARTICIPANT_FOUND>(DDS_BUILTIN_TOPIC_DCPSPARTICIPANT);
    watch<BT_WRITER_FOUND>(DDS_BUILTIN_TOPIC_DCPSPUBLICATION);
    watch<BT_READER_FOUND>(DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION);
  }

  ~Participant() override {
    if (participant > 0) dds_delete(participant);
  }

  // Cyclone DDS reports an endpoint on its built-in topic before it matches it.
  template <uint8_t kind>
  void watch(dds_entity_t topic) {
    Listener l(dds_create_listener(this), dds_delete_listener);
    dds_lset_data_available(l.get(), [](dds_entity_t from, void *self) {
      static_cast<Participant *>(self)->discover(from, kind);
    });
    discover(check(dds_create_reader(participant, topic, nullptr, l.get()), "no discovery reader"), kind);
  }

  void discover(dds_entity_t from, uint8_t kind) {
    std::lock_guard in_order(discovering);
    dds_sample_info_t info;
    for (void *loan = nullptr; dds_take(from, &loan, &info, 1, 1) == 1; loan = nullptr) {
      if (kind == BT_PARTICIPANT_FOUND) {
        note_participant(*static_cast<dds_builtintopic_participant_t *>(loan), info);
      } else {
        note_endpoint(kind, *static_cast<dds_builtintopic_endpoint_t *>(loan), info);
      }
      dds_return_loan(from, &loan, 1);
    }
    // This thread handles what other participants say. Leases end on another.
    if (kind == BT_PARTICIPANT_FOUND && thread_name() != "dq.builtins") departures.lease_ended();
  }

  void note_participant(const dds_builtintopic_participant_t &data, const dds_sample_info_t &info) {
    departures.remove(data.key);
    if (info.instance_state != DDS_IST_ALIVE) {
      departures.add(data.key);
      inbox.post(Event(BT_PARTICIPANT_LEFT, from_cyclone(data.key)));
    } else if (std::memcmp(data.key.v, guid.bytes, sizeof guid.bytes) != 0) {
      inbox.post(Event(BT_PARTICIPANT_FOUND, from_cyclone(data.key)));
    }
  }

  void note_endpoint(uint8_t kind, const dds_builtintopic_endpoint_t &data, const dds_sample_info_t &info) {
    if (info.instance_state != DDS_IST_ALIVE) {
      peers.lost(info.instance_handle, departures.left_in_order(data.key));
    } else if (info.valid_data && std::strncmp(data.topic_name, "DCPS", 4) != 0) {
      peers.found(info.instance_handle, describe(kind, data));
    }
  }

  static Event describe(uint8_t kind, const dds_builtintopic_endpoint_t &data) {
    Event e(kind, from_cyclone(data.key));
    e.topic = data.topic_name;
    e.type = data.type_name;
    dds_reliability_kind_t reliability;
    dds_durability_kind_t durability;
    void *user_data;
    size_t size;
    e.view.found.best_effort =
        dds_qget_reliability(data.qos, &reliability, nullptr) && reliability == DDS_RELIABILITY_BEST_EFFORT;
    e.view.found.latched = dds_qget_durability(data.qos, &durability) && durability != DDS_DURABILITY_VOLATILE;
    if (dds_qget_userdata(data.qos, &user_data, &size) && user_data) {
      e.user_data.assign(static_cast<char *>(user_data), size);
      dds_free(user_data);
    }
    return e;
  }

  bt_endpoint *endpoint(const bt_spec &) override;

  Domain domain;
  dds_entity_t participant = 0;
  std::mutex discovering;
  Departures departures;
  Peers peers{inbox};
};

Qos endpoint_qos(const bt_spec &spec) {
  Qos q(dds_create_qos(), dds_delete_qos);
  dds_qset_reliability(q.get(), spec.best_effort ? DDS_RELIABILITY_BEST_EFFORT : DDS_RELIABILITY_RELIABLE, 0);
  dds_qset_history(q.get(), DDS_HISTORY_KEEP_LAST, spec.depth);
  if (spec.latched) {
    dds_qset_durability(q.get(), DDS_DURABILITY_TRANSIENT_LOCAL);
    // This, not the history, is how much Cyclone DDS keeps for late readers.
    dds_qset_durability_service(q.get(), 0, DDS_HISTORY_KEEP_LAST, spec.depth, DDS_LENGTH_UNLIMITED,
                                DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED);
  }
  if (spec.lifespan_ns > 0) dds_qset_lifespan(q.get(), spec.lifespan_ns);
  dds_qset_userdata(q.get(), spec.user_data, spec.user_data_size);
  dds_qset_writer_data_lifecycle(q.get(), false);
  return q;
}

struct Endpoint final : bt_endpoint {
  Endpoint(Participant &p, const bt_spec &spec) : bt_endpoint(p.inbox, spec), owner(p) {}

  void start(const bt_spec &spec, bool writer) override {
    type = new_raw_type(spec.type);
    topic = dds_create_topic_sertype(owner.participant, spec.topic, &type, nullptr, nullptr, nullptr);
    if (topic < 0) ddsi_sertype_unref(type);
    check(topic, "the topic was refused");

    Listener l(dds_create_listener(this), dds_delete_listener);
    dds_lset_data_available(l.get(), [](dds_entity_t from, void *self) { static_cast<Endpoint *>(self)->take(from); });
    dds_lset_subscription_matched(l.get(), [](dds_entity_t, dds_subscription_matched_status_t s, void *self) {
      static_cast<Endpoint *>(self)->match(s.current_count_change, s.last_publication_handle);
    });
    dds_lset_publication_matched(l.get(), [](dds_entity_t, dds_publication_matched_status_t s, void *self) {
      static_cast<Endpoint *>(self)->match(s.current_count_change, s.last_subscription_handle);
    });
    auto create = writer ? dds_create_writer : dds_create_reader;
    entity = check(create(owner.participant, topic, endpoint_qos(spec).get(), l.get()), "refused by Cyclone DDS");
    guid = guid_of(entity);
    if (!writer) take(entity);  // what came before the reader could be used
  }

  void stop() override {
    if (entity > 0) dds_delete(entity);
    owner.peers.forget(this);
    if (topic > 0) dds_delete(topic);
  }

  int64_t write(const uint8_t *data, size_t size, const bt_guid &, int64_t) override {
    return dds_writecdr(entity, new RawSample(type, SDK_DATA, Bytes(data, size))) < 0 ? -1 : 0;
  }

  bool acknowledged() override { return dds_wait_for_acks(entity, 0) == DDS_RETCODE_OK; }

  void take(dds_entity_t from) {
    std::lock_guard in_order(taking);
    ddsi_serdata *sample;
    dds_sample_info_t info;
    while (dds_takecdr(from, &sample, 1, &info, DDS_ANY_STATE) == 1) {
      if (info.valid_data) {
        Event e(BT_SAMPLE, {}, this);
        e.view.seq = info.source_timestamp;
        e.payload = bytes_of(sample);
        owner.peers.deliver(info.publication_handle, std::move(e));
      }
      ddsi_serdata_unref(sample);
    }
  }

  void match(int32_t change, dds_instance_handle_t handle) {
    if (change < 0) {
      owner.peers.unmatch(handle, this);
    } else {
      owner.peers.match(handle, this);
    }
  }

  Participant &owner;
  ddsi_sertype *type = nullptr;  // the topic's
  dds_entity_t topic = 0, entity = 0;
  std::mutex taking;
};

bt_endpoint *Participant::endpoint(const bt_spec &spec) { return new Endpoint(*this, spec); }

}  // namespace
}  // namespace btexec::cyclone

bt_participant *bt_open_cyclone(const bt_config *config, bt_bell *bell, bt_error *error) {
  return btexec::guarded(error, [&] {
    auto p = std::make_unique<btexec::cyclone::Participant>(*config, bell);
    p->open(*config);
    return p.release();
  });
}
