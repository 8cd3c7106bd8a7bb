#include "harness/model/protocol.h"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <span>

namespace assay {
namespace {

template <class Transfer>
void transfer_all(char* bytes, std::size_t count, Transfer transfer) {
  while (count != 0) {
    const ssize_t moved = transfer(bytes, count);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) throw ChannelClosed();
    bytes += moved;
    count -= moved;
  }
}

// A message's small fields travel together, after their total size, and then each large one in
// place.
constexpr std::size_t kLargestGathered = 16384;

template <class Message>
void send_message(int channel, const Message& message) {
  std::string gathered(sizeof(std::uint64_t), '\0');
  std::vector<std::span<char>> pieces(1);
  Archive::write(message, [&](void* bytes, std::size_t count) {
    if (count > kLargestGathered) {
      pieces.emplace_back(static_cast<char*>(bytes), count);
    } else {
      gathered.append(static_cast<char*>(bytes), count);
    }
  });
  const std::uint64_t size = gathered.size() - sizeof size;
  std::memcpy(gathered.data(), &size, sizeof size);
  pieces.front() = gathered;
  for (const std::span<char> piece : pieces) {
    transfer_all(piece.data(), piece.size(), [&](char* next, std::size_t left) {
      return send(channel, next, left, MSG_NOSIGNAL);
    });
  }
}

template <class Message>
Message receive_message(int channel) {
  const auto receive = [&](void* bytes, std::size_t count) {
    transfer_all(static_cast<char*>(bytes), count,
                 [&](char* next, std::size_t left) { return recv(channel, next, left, 0); });
  };
  std::uint64_t size = 0;
  receive(&size, sizeof size);
  std::string gathered(size, '\0');
  receive(gathered.data(), size);
  std::size_t used = 0;
  return Archive::read<Message>([&](void* bytes, std::size_t count) {
    if (count > kLargestGathered) return receive(bytes, count);
    if (count > size - used) throw ChannelClosed();
    used += gathered.copy(static_cast<char*>(bytes), count, used);
  });
}

}  // namespace

void send_request(int channel, const Request& request) { send_message(channel, request); }
Request receive_request(int channel) { return receive_message<Request>(channel); }
void send_reply(int channel, const Reply& reply) { send_message(channel, reply); }
Reply receive_reply(int channel) { return receive_message<Reply>(channel); }
void send_registers(int channel, const RegisterAnswer& answer) { send_message(channel, answer); }
RegisterAnswer receive_registers(int channel) { return receive_message<RegisterAnswer>(channel); }

}  // namespace assay
