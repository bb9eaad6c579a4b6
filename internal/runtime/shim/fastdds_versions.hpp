// All that differs between Fast DDS 2.5 to 2.14 and Fast DDS 3.
#pragma once

#if defined(BTEXEC_FASTDDS3) && !__has_include(<fastdds/config.hpp>)
#error "Fast DDS 3 not found: install libfastdds-dev, or build without -tags fastdds3"
#elif !defined(BTEXEC_FASTDDS3) && !__has_include(<fastrtps/config.h>)
#error "Fast DDS 2 not found: install libfastrtps-dev, or build with -tags fastdds3 (for Fast DDS 3) or -tags nofastdds"
#endif

#ifdef BTEXEC_FASTDDS3
#include <fastdds/config.hpp>
#else
#include <fastrtps/config.h>
#endif

#if FASTDDS_VERSION_MAJOR != 3 && (FASTRTPS_VERSION_MAJOR != 2 || FASTRTPS_VERSION_MINOR < 5)
#error "Fast DDS must be from 2.5 to 3.x: build with -tags nofastdds"
#endif

#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/domain/DomainParticipantListener.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <fastdds/dds/topic/TopicDataType.hpp>

#ifdef BTEXEC_FASTDDS3
#include <fastdds/LibrarySettings.hpp>
#include <fastdds/dds/builtin/topic/PublicationBuiltinTopicData.hpp>
#include <fastdds/dds/builtin/topic/SubscriptionBuiltinTopicData.hpp>
#include <fastdds/rtps/common/WriteParams.hpp>
#include <fastdds/rtps/transport/ChainingTransport.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.hpp>
#include <fastdds/utils/IPLocator.hpp>
#else
#include <fastdds/rtps/resources/TimedEvent.h>
#include <fastdds/rtps/transport/ChainingTransport.h>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>
#include <fastrtps/xmlparser/XMLProfileManager.h>
#endif

#include <atomic>
#include <thread>

#include "middleware.hpp"

namespace btexec::fast {

using namespace eprosima::fastdds::dds;
namespace transport = eprosima::fastdds::rtps;
using transport::UDPv4TransportDescriptor;

#ifdef BTEXEC_FASTDDS3
namespace rtps = eprosima::fastdds::rtps;
#else
namespace rtps = eprosima::fastrtps::rtps;
using eprosima::fastrtps::Duration_t;
#endif

// A sample is written from a View and read into Bytes.
struct View {
  const uint8_t *data;
  uint32_t size;
};

inline bool copy_out(const void *sample, rtps::SerializedPayload_t &to) {
  auto *from = static_cast<const View *>(sample);
  if (from->size > to.max_size) return false;
  std::memcpy(to.data, from->data, from->size);
  to.length = from->size;
  to.encapsulation = from->data[1] & 1 ? CDR_LE : CDR_BE;
  return true;
}

inline bool copy_in(const rtps::SerializedPayload_t &from, void *sample) {
  *static_cast<Bytes *>(sample) = Bytes(from.data, from.length);
  return true;
}

// The size that buffers start at; they grow as needed.
constexpr uint32_t kInitialPayload = 256;

// Whether Fast DDS gives a new participant the lowest free id, and a new GUID all the same.
#if FASTDDS_VERSION_MAJOR == 3 || FASTRTPS_VERSION_MINOR >= 14
constexpr bool kReusesParticipantIds = true;
#else
constexpr bool kReusesParticipantIds = false;
#endif

// Discovery receives endpoints in one form, whatever the version.
struct Discovery : DomainParticipantListener {
  virtual void found(uint8_t kind, const rtps::GUID_t &, const char *topic, const char *type,
                     const ReliabilityQosPolicy &, const DurabilityQosPolicy &, const UserDataQosPolicy &) = 0;
  virtual void lost(const rtps::GUID_t &) = 0;
  virtual void note_participant(uint8_t kind, const rtps::GUID_t &) = 0;

  template <class Status>
  void participant_changed(Status status, const rtps::GUID_t &guid) {
    if (status == Status::DISCOVERED_PARTICIPANT) note_participant(BT_PARTICIPANT_FOUND, guid);
    if (status == Status::REMOVED_PARTICIPANT || status == Status::DROPPED_PARTICIPANT) note_participant(BT_PARTICIPANT_LEFT, guid);
  }

#ifdef BTEXEC_FASTDDS3
  void on_participant_discovery(DomainParticipant *, rtps::ParticipantDiscoveryStatus status,
                                const ParticipantBuiltinTopicData &d, bool &) override {
    participant_changed(status, d.guid);
  }
  void on_data_reader_discovery(DomainParticipant *, rtps::ReaderDiscoveryStatus status,
                                const SubscriptionBuiltinTopicData &d, bool &) override {
    if (status == rtps::ReaderDiscoveryStatus::DISCOVERED_READER) report(BT_READER_FOUND, d);
    if (status == rtps::ReaderDiscoveryStatus::REMOVED_READER) lost(d.guid);
  }
  void on_data_writer_discovery(DomainParticipant *, rtps::WriterDiscoveryStatus status,
                                const PublicationBuiltinTopicData &d, bool &) override {
    if (status == rtps::WriterDiscoveryStatus::DISCOVERED_WRITER) report(BT_WRITER_FOUND, d);
    if (status == rtps::WriterDiscoveryStatus::REMOVED_WRITER) lost(d.guid);
  }
  template <class Data>
  void report(uint8_t kind, const Data &d) {
    found(kind, d.guid, d.topic_name.c_str(), d.type_name.c_str(), d.reliability, d.durability, d.user_data);
  }
#else
  void on_participant_discovery(DomainParticipant *, rtps::ParticipantDiscoveryInfo &&d) override {
    participant_changed(d.status, d.info.m_guid);
  }
  void on_subscriber_discovery(DomainParticipant *, rtps::ReaderDiscoveryInfo &&d) override {
    if (d.status == rtps::ReaderDiscoveryInfo::DISCOVERED_READER) report(BT_READER_FOUND, d.info);
    if (d.status == rtps::ReaderDiscoveryInfo::REMOVED_READER) lost(d.info.guid());
  }
  void on_publisher_discovery(DomainParticipant *, rtps::WriterDiscoveryInfo &&d) override {
    if (d.status == rtps::WriterDiscoveryInfo::DISCOVERED_WRITER) report(BT_WRITER_FOUND, d.info);
    if (d.status == rtps::WriterDiscoveryInfo::REMOVED_WRITER) lost(d.info.guid());
  }
  template <class Data>
  void report(uint8_t kind, const Data &d) {
    found(kind, d.guid(), d.topicName().c_str(), d.typeName().c_str(), d.m_qos.m_reliability,
          d.m_qos.m_durability, d.m_qos.m_userData);
  }
#endif
};

// Makes a participant a super client of the servers in ROS_DISCOVERY_SERVER.
inline void be_super_client_of_environment([[maybe_unused]] rtps::DiscoverySettings &discovery) {
#if defined(BTEXEC_FASTDDS3) || defined(ROS_SUPER_CLIENT)
  setenv("ROS_SUPER_CLIENT", "TRUE", 0);
#else
  if (transport::load_environment_server_info(discovery.m_DiscoveryServers) && !discovery.m_DiscoveryServers.empty()) {
    discovery.discoveryProtocol = rtps::DiscoveryProtocol_t::SUPER_CLIENT;
  }
#endif
}

// A ReceivingChain is a ChainingTransport whose subclass opens its channels itself, so that Fast DDS
// never calls send or receive.
struct ReceivingChain : transport::ChainingTransport {
  using ChainingTransport::ChainingTransport;
  using Deadline = std::chrono::steady_clock::time_point;
#ifdef BTEXEC_FASTDDS3
  bool send(rtps::SenderResource *, const std::vector<rtps::NetworkBuffer> &, uint32_t, rtps::LocatorsIterator *,
            rtps::LocatorsIterator *, const Deadline &) override {
#else
  bool send(rtps::SenderResource *, const uint8_t *, uint32_t, rtps::LocatorsIterator *, rtps::LocatorsIterator *,
            const Deadline &) override {
#endif
    return false;
  }
  void receive(transport::TransportReceiverInterface *, const uint8_t *, uint32_t, const rtps::Locator_t &,
               const rtps::Locator_t &) override {}
};

#ifdef BTEXEC_FASTDDS3

// A LeaseThread knows the thread on which a participant ends the leases of others.
struct LeaseThread {
  void find(DomainParticipant &) {}
  void release() {}
  bool may_be_current() const {
    std::string kind = thread_name().substr(0, 7);
    return kind != "dds.udp" && kind != "dds.shm" && kind != "dds.tcp";
  }
};

struct RawType : TopicDataType {
  explicit RawType(const char *name) {
    set_name(name);
    max_serialized_type_size = kInitialPayload;
  }
  bool serialize(const void *const sample, rtps::SerializedPayload_t &to, DataRepresentationId_t) override {
    return copy_out(sample, to);
  }
  bool deserialize(rtps::SerializedPayload_t &from, void *sample) override { return copy_in(from, sample); }
  uint32_t calculate_serialized_size(const void *const sample, DataRepresentationId_t) override {
    return static_cast<const View *>(sample)->size;
  }
  void *create_data() override { return new Bytes; }
  void delete_data(void *sample) override { delete static_cast<Bytes *>(sample); }
  bool compute_key(rtps::SerializedPayload_t &, rtps::InstanceHandle_t &, bool) override { return false; }
  bool compute_key(const void *const, rtps::InstanceHandle_t &, bool) override { return false; }
};

inline bool ok(ReturnCode_t code) { return code == RETCODE_OK; }
inline Duration_t &heartbeat_period(DataWriterQos &q) { return q.reliable_writer_qos().times.heartbeat_period; }
inline Duration_t &response_delay(DataWriterQos &q) { return q.reliable_writer_qos().times.nack_response_delay; }
inline Duration_t &response_delay(DataReaderQos &q) { return q.reliable_reader_qos().times.heartbeat_response_delay; }

inline void disable_intraprocess() {
  eprosima::fastdds::LibrarySettings settings;
  settings.intraprocess_delivery = eprosima::fastdds::INTRAPROCESS_OFF;
  DomainParticipantFactory::get_instance()->set_library_settings(settings);
}

#else

// Its threads have no names before 2.13, so a timer of ours runs there once to tell.
class LeaseThread {
 public:
  void find(DomainParticipant &participant) {
    auto note = [this] {
      id_ = std::this_thread::get_id();
      return false;
    };
    timer_ = std::make_unique<rtps::TimedEvent>(participant.get_resource_event(), note, 0);
    timer_->restart_timer();
  }
  void release() { timer_.reset(); }
  bool may_be_current() const { return id_ == std::thread::id() || id_ == std::this_thread::get_id(); }

 private:
  std::atomic<std::thread::id> id_{};
  std::unique_ptr<rtps::TimedEvent> timer_;
};

struct RawType : TopicDataType {
  explicit RawType(const char *name) {
    setName(name);
    m_typeSize = kInitialPayload;
    m_isGetKeyDefined = false;
    auto_fill_type_object(false);
    auto_fill_type_information(false);
  }
  bool serialize(void *sample, rtps::SerializedPayload_t *to) override { return copy_out(sample, *to); }
  bool deserialize(rtps::SerializedPayload_t *from, void *sample) override { return copy_in(*from, sample); }
  std::function<uint32_t()> getSerializedSizeProvider(void *sample) override {
    return [sample] { return static_cast<const View *>(sample)->size; };
  }
  void *createData() override { return new Bytes; }
  void deleteData(void *sample) override { delete static_cast<Bytes *>(sample); }
  bool getKey(void *, rtps::InstanceHandle_t *, bool) override { return false; }
};

inline bool ok(const ReturnCode_t &code) { return code == ReturnCode_t::RETCODE_OK; }
inline bool ok(bool written) { return written; }
inline Duration_t &heartbeat_period(DataWriterQos &q) { return q.reliable_writer_qos().times.heartbeatPeriod; }
inline Duration_t &response_delay(DataWriterQos &q) { return q.reliable_writer_qos().times.nackResponseDelay; }
inline Duration_t &response_delay(DataReaderQos &q) { return q.reliable_reader_qos().times.heartbeatResponseDelay; }

inline void disable_intraprocess() {
  eprosima::fastrtps::LibrarySettingsAttributes settings;
  settings.intraprocess_delivery = eprosima::fastrtps::INTRAPROCESS_OFF;
  eprosima::fastrtps::xmlparser::XMLProfileManager::library_settings(settings);
}

#endif

}  // namespace btexec::fast
