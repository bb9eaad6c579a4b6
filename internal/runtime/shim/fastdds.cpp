//go:build linux && !nofastdds

// shim.h on Fast DDS.
#include <set>

#include "fastdds_transport.hpp"

namespace btexec::fast {
namespace {

bt_guid from_fast(const rtps::GUID_t &g) {
  bt_guid out;
  std::memcpy(out.bytes, g.guidPrefix.value, 12);
  std::memcpy(out.bytes + 12, g.entityId.value, 4);
  return out;
}

rtps::GUID_t to_fast(const bt_guid &g) {
  rtps::GUID_t out;
  std::memcpy(out.guidPrefix.value, g.bytes, 12);
  std::memcpy(out.entityId.value, g.bytes + 12, 4);
  return out;
}

int64_t from_fast(const rtps::SequenceNumber_t &n) {
  return n == rtps::SequenceNumber_t::unknown() ? 0 : static_cast<int64_t>(n.to64long());
}

template <class Qos>
void apply(const bt_spec &spec, Qos &q) {
  q.reliability().kind = spec.best_effort ? BEST_EFFORT_RELIABILITY_QOS : RELIABLE_RELIABILITY_QOS;
  q.durability().kind = spec.latched ? TRANSIENT_LOCAL_DURABILITY_QOS : VOLATILE_DURABILITY_QOS;
  q.history().kind = KEEP_LAST_HISTORY_QOS;
  q.history().depth = spec.depth;
  q.resource_limits().max_instances = 1;
  q.resource_limits().max_samples = q.resource_limits().max_samples_per_instance = spec.depth;
  q.resource_limits().allocated_samples = 1;
  if (spec.lifespan_ns > 0) {
    q.lifespan().duration = Duration_t(spec.lifespan_ns / 1'000'000'000, spec.lifespan_ns % 1'000'000'000);
  }
  q.user_data().data_vec({spec.user_data, spec.user_data + spec.user_data_size});
  q.endpoint().history_memory_policy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  q.data_sharing().off();
  response_delay(q) = Duration_t(0, 0);
}

// A Slot is a participant id, which picks its ports. Fast DDS 2.9 counts ids up for the
// life of the process, until the ports are another domain's. Slots are handed out in turn, so
// that a GUID does not come back at once. Where Fast DDS reuses ids itself it is left to, since
// only it knows those of the process's other participants, such as rcl's.
class Slot {
 public:
  explicit Slot(size_t count) {
    std::lock_guard lock(mutex_);
    if (taken_.size() >= count) throw std::runtime_error("too many participants in one process");
    do {
      id = next_++ % count;
    } while (!taken_.insert(id).second);
  }
  ~Slot() {
    std::lock_guard lock(mutex_);
    taken_.erase(id);
  }
  size_t id;

 private:
  static inline std::mutex mutex_;
  static inline std::set<size_t> taken_;
  static inline size_t next_;
};

// Fast DDS only logs a profile file that it cannot read, and then uses every interface. Loading
// the file before it does makes that an error.
void load_profiles(const std::string &file) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  // Delivery within the process would run listeners on the writer's thread.
  static std::once_flag once;
  std::call_once(once, disable_intraprocess);
  auto *factory = DomainParticipantFactory::get_instance();
  if (!file.empty() && !ok(factory->load_XML_profiles_file(file))) {
    throw std::runtime_error(file + " is not a usable profile file");
  }
  factory->load_profiles();
}

void set_network(const bt_config &config, DomainParticipantQos &q) {
  auto &transport = q.transport();
  // A profile's own transports stand, unless they could leave the machine against our orders.
  // Ours is UDP alone: shared memory fails silently between users and between containers.
  if (config.loopback_only) transport.user_transports.clear();
  if (config.loopback_only ||
      (!config.builtin_transports && transport.use_builtin_transports && transport.user_transports.empty())) {
    auto udp = std::make_shared<UDPv4TransportDescriptor>();
    if (config.loopback_only) udp->interfaceWhiteList.emplace_back("127.0.0.1");
    udp->non_blocking_send = true;
    udp->sendBufferSize = udp->receiveBufferSize = config.socket_buffer;
    udp->maxInitialPeersRange = config.peer_ports;
    transport.use_builtin_transports = false;
    transport.user_transports.push_back(udp);
  }
  auto &builtin = q.wire_protocol().builtin;
  if (config.no_multicast) {
    builtin.metatrafficMulticastLocatorList.clear();
    builtin.metatrafficUnicastLocatorList.push_back(rtps::Locator_t());  // or the default comes back
  }
  if (config.alone) {
    q.allocation().participants.initial = q.allocation().participants.maximum = 1;
    q.allocation().participants.increment = 0;
  }
  for (auto *address = config.peers; *address; ++address) {
    rtps::Locator_t peer;
    rtps::IPLocator::setIPv4(peer, *address);
    builtin.initialPeersList.push_back(peer);
  }
}

// order_udp puts the participant's UDP transports behind a Reception, and reports whether that is all of them.
bool order_udp(DomainParticipantQos &q, const std::shared_ptr<Reception> &reception) {
  bool any = false;
  for (auto &descriptor : q.transport().user_transports) {
    if (!std::dynamic_pointer_cast<UDPv4TransportDescriptor>(descriptor)) continue;
    descriptor = std::make_shared<OrderedDescriptor>(descriptor, reception);
    any = true;
  }
  return any && !q.transport().use_builtin_transports;
}

// A discovery server tells a plain client only of the topics that it uses. A super client sees all,
// as any participant does without a server.
void become_super_client(rtps::DiscoverySettings &discovery) {
  using Protocol = decltype(discovery.discoveryProtocol);
  if (discovery.discoveryProtocol == Protocol::CLIENT) discovery.discoveryProtocol = Protocol::SUPER_CLIENT;
  if (discovery.discoveryProtocol == Protocol::SIMPLE) be_super_client_of_environment(discovery);
}

struct Participant final : bt_participant, Discovery {
  Participant(const bt_config &config, bt_bell *bell)
      : bt_participant(bell), slot(config.peer_ports), heartbeat_ns(config.heartbeat_ns) {}

  void open(const bt_config &config) {
    if (!HAVE_SECURITY && *config.properties) throw std::runtime_error("this Fast DDS was built without security");
    load_profiles(config.profile_file);
    auto *factory = DomainParticipantFactory::get_instance();
    DomainParticipantQos q = factory->get_default_participant_qos();
    q.name(config.name);
    q.user_data().data_vec({config.user_data, config.user_data + std::strlen(config.user_data)});
    auto &wire = q.wire_protocol();
    if (wire.participant_id < 0 && !kReusesParticipantIds) wire.participant_id = static_cast<int32_t>(slot.id);
    wire.builtin.readerHistoryMemoryPolicy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
    wire.builtin.writerHistoryMemoryPolicy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
    set_network(config, q);
    auto &discovery = wire.builtin.discovery_config;
    behind_server = config.discovery_server || discovery.discoveryProtocol != decltype(discovery.discoveryProtocol)::SIMPLE;
    if (behind_server) become_super_client(discovery);
    auto reception = std::make_shared<Reception>(*this);
    slow_discovery = !order_udp(q, reception) && !behind_server;
    for (auto *p = config.properties; *p; p += 2) q.properties().properties().emplace_back(p[0], p[1]);

    participant = factory->create_participant(config.domain, q, this, StatusMask::none());
    reception->start(participant ? participant->guid().guidPrefix : rtps::GuidPrefix_t());
    if (!participant) throw std::runtime_error("no participant was made; its log above says why");
    lease_thread.find(*participant);
    publisher = participant->create_publisher(PUBLISHER_QOS_DEFAULT);
    subscriber = participant->create_subscriber(SUBSCRIBER_QOS_DEFAULT);
    if (!publisher || !subscriber) throw std::runtime_error("no publisher or subscriber was made");
    guid = from_fast(participant->guid());
  }

  ~Participant() override {
    if (!participant) return;
    lease_thread.release();
    participant->delete_contained_entities();
    DomainParticipantFactory::get_instance()->delete_participant(participant);
  }

  Topic *topic(const bt_spec &spec) {
    if (auto *known = participant->lookup_topicdescription(spec.topic)) {
      if (known->get_type_name() == spec.type) return static_cast<Topic *>(known);
      throw std::runtime_error("this node already uses it as " + known->get_type_name());
    }
    if (participant->find_type(spec.type).empty()) participant->register_type(TypeSupport(new RawType(spec.type)));
    Topic *made = participant->create_topic(spec.topic, spec.type, TOPIC_QOS_DEFAULT);
    if (!made) throw std::runtime_error("the topic was refused");
    return made;
  }

  void found(uint8_t kind, const rtps::GUID_t &remote, const char *topic, const char *type,
             const ReliabilityQosPolicy &reliability, const DurabilityQosPolicy &durability,
             const UserDataQosPolicy &user_data) override {
    Event e(kind, from_fast(remote));
    e.topic = topic;
    e.type = type;
    e.user_data.assign(user_data.begin(), user_data.end());
    e.view.found.best_effort = reliability.kind == BEST_EFFORT_RELIABILITY_QOS;
    e.view.found.latched = durability.kind != VOLATILE_DURABILITY_QOS;
    inbox.post(std::move(e));
  }

  // A discovery server reports a lease that has ended as it does an orderly exit.
  void lost(const rtps::GUID_t &remote) override {
    bool ours = remote.guidPrefix == to_fast(guid).guidPrefix;
    inbox.post(lost_event(from_fast(remote), ours || (!behind_server && !lease_thread.may_be_current())));
  }

  // A discovery server is a participant with no endpoints to wait for.
  void note_participant(uint8_t kind, const rtps::GUID_t &remote) override {
    if (!behind_server) inbox.post(Event(kind, from_fast(remote)));
  }

  bt_endpoint *endpoint(const bt_spec &) override;

  Slot slot;
  const uint32_t heartbeat_ns;
  bool behind_server = false;
  LeaseThread lease_thread;
  DomainParticipant *participant = nullptr;
  Publisher *publisher = nullptr;
  Subscriber *subscriber = nullptr;
};

struct Endpoint final : bt_endpoint, DataReaderListener, DataWriterListener {
  Endpoint(Participant &p, const bt_spec &spec) : bt_endpoint(p.inbox, spec), owner(p) {}

  void start(const bt_spec &spec, bool is_writer) override {
    topic = owner.topic(spec);
    if (is_writer) {
      DataWriterQos q = owner.publisher->get_default_datawriter_qos();
      apply(spec, q);
      q.publish_mode().kind = SYNCHRONOUS_PUBLISH_MODE;
      heartbeat_period(q) = Duration_t(0, owner.heartbeat_ns);
      writer = owner.publisher->create_datawriter(topic, q, this, StatusMask::publication_matched());
    } else {
      DataReaderQos q = owner.subscriber->get_default_datareader_qos();
      apply(spec, q);
      reader = owner.subscriber->create_datareader(
          topic, q, this, StatusMask::subscription_matched() << StatusMask::data_available());
    }
    if (!writer && !reader) throw std::runtime_error("refused by Fast DDS; its log above says why");
    guid = from_fast(writer ? writer->guid() : reader->guid());
  }

  void stop() override {
    if (writer) owner.publisher->delete_datawriter(writer);
    if (reader) owner.subscriber->delete_datareader(reader);
    if (topic) owner.participant->delete_topic(topic);  // refused while other endpoints use it
  }

  int64_t write(const uint8_t *data, size_t size, const bt_guid &related, int64_t seq) override {
    View sample{data, static_cast<uint32_t>(size)};
    rtps::WriteParams params;
    params.related_sample_identity().writer_guid(to_fast(related));
    if (seq != 0) {
      params.related_sample_identity().sequence_number({static_cast<int32_t>(seq >> 32), static_cast<uint32_t>(seq)});
    }
    if (!ok(writer->write(&sample, params))) return -1;
    return from_fast(params.sample_identity().sequence_number());
  }

  bool acknowledged() override { return ok(writer->wait_for_acknowledgments(Duration_t(0, 0))); }

  void on_data_available(DataReader *from) override {
    Bytes payload;
    SampleInfo info;
    while (ok(from->take_next_sample(&payload, &info))) {
      if (!info.valid_data) continue;
      Event e(BT_SAMPLE, from_fast(info.sample_identity.writer_guid()), this);
      e.view.seq = from_fast(info.sample_identity.sequence_number());
      e.view.related = from_fast(info.related_sample_identity.writer_guid());
      e.view.related_seq = from_fast(info.related_sample_identity.sequence_number());
      e.payload = std::move(payload);
      inbox.post(std::move(e));
    }
  }

  void on_subscription_matched(DataReader *, const SubscriptionMatchedStatus &s) override {
    matched(s.current_count_change, s.last_publication_handle);
  }

  void on_publication_matched(DataWriter *, const PublicationMatchedStatus &s) override {
    matched(s.current_count_change, s.last_subscription_handle);
  }

  void matched(int32_t change, const InstanceHandle_t &peer) {
    if (change == 0) return;
    inbox.post(Event(change > 0 ? BT_MATCHED : BT_UNMATCHED, from_fast(rtps::iHandle2GUID(peer)), this));
  }

  Participant &owner;
  Topic *topic = nullptr;
  DataWriter *writer = nullptr;
  DataReader *reader = nullptr;
};

bt_endpoint *Participant::endpoint(const bt_spec &spec) { return new Endpoint(*this, spec); }

}  // namespace
}  // namespace btexec::fast

bt_participant *bt_open_fastdds(const bt_config *config, bt_bell *bell, bt_error *error) {
  return btexec::guarded(error, [&] {
    auto p = std::make_unique<btexec::fast::Participant>(*config, bell);
    p->open(*config);
    return p.release();
  });
}
