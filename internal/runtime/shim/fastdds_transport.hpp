// Fast DDS's UDP transport, with three gaps closed on its receiving side.
//
// A new participant announces itself before it starts to listen. A peer answers once, at once, and
// then not for 3 s, so a quick answer is lost. Here packets wait until the participant listens.
//
// The network may lose that answer too. The peer then still offers its list of writers, which Fast DDS
// ignores from a stranger. Here the offer counts as finding the peer, so that it is waited for.
//
// Samples and discovery arrive on different sockets, each read by a thread of its own. The news
// that a writer has left can so overtake its last sample, which is then dropped. Here that news
// waits until the other sockets have been read up to the moment at which it came.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <set>
#include <vector>

#include "fastdds_versions.hpp"

namespace btexec::fast {

constexpr size_t kMessageHeader = 20, kSubmessageHeader = 4, kPrefixSize = 12;
constexpr uint8_t kPublications[] = {0, 0, 3, 0xc2}, kParticipants[] = {0, 1, 0, 0xc2};

// Reports whether an RTPS message is another participant's word to ours about either's list of writers:
// an INFO_DST with our prefix, and then a HEARTBEAT or ACKNACK for the built-in writer of publications.
inline bool compares_writers(const uint8_t *message, size_t size, const rtps::GuidPrefix_t &ours) {
  constexpr size_t kSecond = kMessageHeader + kSubmessageHeader + kPrefixSize, kWriterIdAt = kSecond + 8;
  constexpr uint8_t kAckNack = 0x06, kHeartbeat = 0x07, kInfoDestination = 0x0e;
  return size >= kWriterIdAt + sizeof kPublications && message[kMessageHeader] == kInfoDestination &&
         (message[kSecond] == kAckNack || message[kSecond] == kHeartbeat) &&
         std::memcmp(message + kWriterIdAt, kPublications, sizeof kPublications) == 0 &&
         std::memcmp(message + kSecond - kPrefixSize, ours.value, kPrefixSize) == 0 &&
         std::memcmp(message + kMessageHeader - kPrefixSize, ours.value, kPrefixSize) != 0;
}

// Reports whether an RTPS message says that a writer or a participant has left: whether it has a
// DATA submessage with no data from the built-in writer of publications or of participants.
inline bool announces_departure(const uint8_t *message, size_t size) {
  constexpr size_t kWriterIdAt = 12;
  constexpr uint8_t kData = 0x15, kLittleEndianFlag = 0x01, kDataFlag = 0x04;
  for (size_t at = kMessageHeader; at + kWriterIdAt + sizeof kPublications <= size;) {
    const uint8_t *submessage = message + at, *writer = submessage + kWriterIdAt;
    uint8_t flags = submessage[1];
    if (submessage[0] == kData && !(flags & kDataFlag) &&
        (std::memcmp(writer, kPublications, 4) == 0 || std::memcmp(writer, kParticipants, 4) == 0)) {
      return true;
    }
    size_t length = flags & kLittleEndianFlag ? submessage[2] | submessage[3] << 8 : submessage[2] << 8 | submessage[3];
    at += kSubmessageHeader + length;
  }
  return false;
}

// Reception is what the receiving threads of one participant share.
class Reception {
 public:
  explicit Reception(Discovery &discovery)
      : discovery_(discovery), socket_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    if (socket_ < 0) throw std::runtime_error("no socket could be opened");
  }
  ~Reception() { close(socket_); }

  // Lets packets through from now on, to the participant with this prefix.
  void start(const rtps::GuidPrefix_t &prefix = {}) {
    std::lock_guard lock(mutex_);
    if (!started_) prefix_ = prefix;
    started_ = true;
    changed_.notify_all();
  }

  // Adds a port on 127.0.0.1 that departures wait for.
  void add_port(uint16_t port) {
    std::lock_guard lock(mutex_);
    ports_.insert(port);
  }

  // Waits until a packet that came to a port may be handled, and returns false if it is a marker.
  bool admit(const uint8_t *packet, size_t size, uint16_t port) {
    if (!started_) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return started_.load(); });
    }
    if (Marker marker; size == sizeof marker && std::memcmp(packet, marker.magic, sizeof marker.magic) == 0) {
      std::memcpy(&marker, packet, sizeof marker);
      std::lock_guard lock(mutex_);
      in_flight_.erase(marker.id);
      changed_.notify_all();
      return false;
    }
    if (compares_writers(packet, size, prefix_)) {
      rtps::GUID_t sender;
      std::memcpy(sender.guidPrefix.value, packet + kMessageHeader - kPrefixSize, kPrefixSize);
      discovery_.note_participant(BT_PARTICIPANT_FOUND, sender);
    }
    if (announces_departure(packet, size)) catch_up(port);
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A Marker is sent to our own socket. Once it is read, so is all that came before it.
  struct Marker {
    char magic[8] = "btexec";
    uint64_t id = 0;
  };

  // A marker is lost if the socket is full or a firewall drops it. Then none is tried for a while.
  static constexpr auto kPatience = std::chrono::milliseconds(250);
  static constexpr auto kRest = std::chrono::seconds(5);

  void catch_up(uint16_t own_port) {
    std::unique_lock lock(mutex_);
    for (uint16_t port : std::set(ports_)) {
      if (port == own_port || Clock::now() < resting_until_) continue;
      Marker marker;
      marker.id = ++last_marker_;
      in_flight_.insert(marker.id);
      sockaddr_in to{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
      if (sendto(socket_, &marker, sizeof marker, 0, reinterpret_cast<sockaddr *>(&to), sizeof to) < 0 ||
          !changed_.wait_for(lock, kPatience, [&] { return in_flight_.count(marker.id) == 0; })) {
        in_flight_.erase(marker.id);
        resting_until_ = Clock::now() + kRest;
      }
    }
  }

  Discovery &discovery_;
  const int socket_;
  rtps::GuidPrefix_t prefix_;  // fixed once started
  std::atomic<bool> started_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<uint16_t> ports_;
  std::set<uint64_t> in_flight_;
  uint64_t last_marker_ = 0;
  Clock::time_point resting_until_;
};

// An OrderedTransport passes what a UDP transport receives through a Reception. It leaves sending alone.
class OrderedTransport final : public ReceivingChain {
 public:
  OrderedTransport(const transport::ChainingTransportDescriptor &descriptor, std::shared_ptr<Reception> reception)
      : ReceivingChain(descriptor), reception_(std::move(reception)) {}

  ~OrderedTransport() override { low_level_transport_.reset(); }  // its threads use the channels

  transport::TransportDescriptorInterface *get_configuration() override {
    return low_level_transport_->get_configuration();
  }

  bool OpenInputChannel(const rtps::Locator_t &at, transport::TransportReceiverInterface *next, uint32_t size) override {
    channels_.push_back(std::make_unique<Channel>(*reception_, next, at.port));
    if (!low_level_transport_->OpenInputChannel(at, channels_.back().get(), size)) return false;
    rtps::Locator_t loopback = at;
    rtps::IPLocator::setIPv4(loopback, 127, 0, 0, 1);
    if (!rtps::IPLocator::isMulticast(at) && low_level_transport_->is_locator_allowed(loopback)) {
      reception_->add_port(at.port);
    }
    return true;
  }

  bool CloseInputChannel(const rtps::Locator_t &at) override {
    reception_->start();  // closing waits for the channel's thread
    return low_level_transport_->CloseInputChannel(at);
  }

  bool OpenOutputChannel(transport::SendResourceList &senders, const rtps::Locator_t &to) override {
    return low_level_transport_->OpenOutputChannel(senders, to);
  }

 private:
  struct Channel final : transport::TransportReceiverInterface {
    Channel(Reception &r, transport::TransportReceiverInterface *n, uint16_t p) : reception(r), next(n), port(p) {}
    void OnDataReceived(const uint8_t *packet, uint32_t size, const rtps::Locator_t &local,
                        const rtps::Locator_t &remote) override {
      if (reception.admit(packet, size, port)) next->OnDataReceived(packet, size, local, remote);
    }
    Reception &reception;
    transport::TransportReceiverInterface *next;
    uint16_t port;
  };

  std::shared_ptr<Reception> reception_;
  std::vector<std::unique_ptr<Channel>> channels_;
};

struct OrderedDescriptor final : transport::ChainingTransportDescriptor {
  OrderedDescriptor(std::shared_ptr<transport::TransportDescriptorInterface> udp, std::shared_ptr<Reception> r)
      : ChainingTransportDescriptor(std::move(udp)), reception(std::move(r)) {}
  transport::TransportInterface *create_transport() const override { return new OrderedTransport(*this, reception); }
  std::shared_ptr<Reception> reception;
};

}  // namespace btexec::fast
