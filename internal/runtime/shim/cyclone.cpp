//go:build linux && !nocyclone

// shim.h on Cyclone DDS.
#include <map>
#include <optional>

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

// Peers names endpoints, of which listeners and samples give only a handle.
class Peers {
 public:
  bool add(dds_instance_handle_t handle, bt_guid guid) {
    std::lock_guard lock(mutex_);
    return guids_.emplace(handle, guid).second;
  }
  std::optional<bt_guid> find(dds_instance_handle_t handle) {
    std::lock_guard lock(mutex_);
    auto at = guids_.find(handle);
    return at == guids_.end() ? std::nullopt : std::optional(at->second);
  }
  std::optional<bt_guid> remove(dds_instance_handle_t handle) {
    std::lock_guard lock(mutex_);
    auto node = guids_.extract(handle);
    return node ? std::optional(node.mapped()) : std::nullopt;
  }

 private:
  std::mutex mutex_;
  std::map<dds_instance_handle_t, bt_guid> guids_;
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
      auto &data = *static_cast<dds_builtintopic_endpoint_t *>(loan);
      if (info.instance_state != DDS_IST_ALIVE) {
        if (auto gone = known.remove(info.instance_handle)) inbox.post(Event(BT_LOST, *gone));
      } else if (info.valid_data && std::strncmp(data.topic_name, "DCPS", 4) != 0 &&
                 known.add(info.instance_handle, from_cyclone(data.key))) {
        inbox.post(describe(kind, data));
      }
      dds_return_loan(from, &loan, 1);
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
  Peers known;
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
    if (topic < 0) ddsi_sertype_free(type);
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
      auto writer = matched.find(info.publication_handle);
      if (info.valid_data && writer) {
        Event e(BT_SAMPLE, *writer, this);
        e.view.seq = info.source_timestamp;
        e.payload = bytes_of(sample);
        inbox.post(std::move(e));
      }
      ddsi_serdata_unref(sample);
    }
  }

  void match(int32_t change, dds_instance_handle_t handle) {
    if (change < 0) {
      if (auto peer = matched.remove(handle)) inbox.post(Event(BT_UNMATCHED, *peer, this));
    } else if (auto peer = owner.known.find(handle); peer && matched.add(handle, *peer)) {
      inbox.post(Event(BT_MATCHED, *peer, this));
    }
  }

  Participant &owner;
  ddsi_sertype *type = nullptr;  // the topic's
  dds_entity_t topic = 0, entity = 0;
  std::mutex taking;
  Peers matched;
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
