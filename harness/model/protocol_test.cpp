#include "harness/model/protocol.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include "harness/base/process.h"

namespace assay {
namespace {

// Names of templates can be long enough to travel apart from a message's small fields.
TEST(Protocol, CarriesLongKernelNames) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const Descriptor sender(ends[0]), receiver(ends[1]);
  RegisterAnswer sent{RegisterCounts(1), "why"};
  sent.counts[0] = {{std::string(20'000, 'a'), 32}, {std::string(20'000, 'b'), 64}, {"c", 8}};
  send_registers(sender.get(), sent);
  const RegisterAnswer received = receive_registers(receiver.get());
  EXPECT_TRUE(received.counts == sent.counts);
  EXPECT_EQ(received.cannot_run, "why");
}

}  // namespace
}  // namespace assay
