#pragma once

#include <fmt/core.h>

#include <array>
#include <string>

#include "harness/base/random.h"
#include "harness/emulator/testing.h"

// Small random kernels for tests, about half of which have a race.
namespace assay::emulator {

class RandomKernel {
 public:
  explicit RandomKernel(std::uint64_t seed) : random_(seed) {
    shape.grid.x = 1 + random_.below(6);
    shape.block.x = random_.pick<std::uint32_t>({32, 48, 64, 128});
    shape.wants_footprint = random_.below(2) == 0;
    capability = random_.pick({90, 90, 52});
    is_sampled_ = random_.below(4) == 0;
    // Some run long enough for other host threads to start.
    const std::uint64_t laps = random_.below(8) == 0 ? 4000 : 1;
    body_ = fmt::format(R"(
      mov.u32 %r1, %i; mov.u32 %r9, %nctaid.x; mul.lo.u32 %r9, %r9, %size; mov.u32 %r2, 0;
      LAP: add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, {}; @%p1 bra LAP;
      mov.u64 %rd1, tile; mad.wide.u32 %rd2, %t, 16, %rd1;
      st.shared.v4.u32 [%rd2], {{%i, %t, %i, %t}}; bar.sync 0;
    )",
                        laps);
    const Access usual = random_access();
    for (std::uint64_t left = 2 + random_.below(4); left != 0; --left) {
      add_branch(usual, left);
      body_ += fmt::format("mov.u32 %r11, {};", 2 + left);
      body_ += random_.pick<const char*>({"", "", "bar.sync 0;", "bar.sync 0;", "bar.warp.sync -1;",
                                          "setp.lt.u32 %p2, %t, 32; @%p2 bar.sync 1, 32;",
                                          "membar.gl;", kHandOver,
                                          "setp.lt.u32 %p2, %t, 16; @%p2 bar.warp.sync 0xffff;"});
    }
    body_ += "mad.wide.u32 %rd2, %i, 4, %c; st.global.u32 [%rd2], %r1;";
  }

  std::string ptx() const { return kernel_with(body_, ".shared .align 16 .b8 tile[2048];"); }

  // Returns the words of its three buffers, or nothing if a finding ended the launch.
  std::vector<std::uint32_t> run(TestDevice& device) const {
    std::vector<std::uint32_t> words(4 * shape.grid.x * shape.block.x);
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = mix_bits(i);
    const std::vector<std::uint64_t> buffers = {device.upload(words, "a"),
                                                device.upload(words, "b"),
                                                device.allocate(4 * words.size(), "c")};
    std::vector<std::uint32_t> all;
    device.device().begin_call({.sample_blocks = is_sampled_, .poisons_undetermined = true});
    if (!device.launch(shape, buffers)) return all;
    // The second computes on what the first left undetermined.
    if (is_sampled_ && !device.launch(shape, buffers)) return all;
    for (const Address buffer : buffers) {
      words = device.read<std::uint32_t>(buffer, words.size());
      all.insert(all.end(), words.begin(), words.end());
    }
    return all;
  }

  TestDevice::Shape shape;
  int capability = 90;

 private:
  // From the first warp to the second, if there is a whole one.
  static constexpr const char* kHandOver = R"(
    setp.ge.u32 %p3, %size, 64; shr.u32 %r3, %t, 5; setp.eq.and.u32 %p2, %r3, 0, %p3;
    @%p2 bar.arrive %r11, 64; setp.eq.and.u32 %p2, %r3, 1, %p3; @%p2 bar.sync %r11, 64;)";

  struct Access {
    const char* base;
    unsigned stride;
    const char* index;  // changes %r3, a thread's number among %r4
  };

  Access random_access() {
    return {random_.pick<const char*>({"%rd1", "%rd1", "%a", "%a", "%b"}),
            random_.pick({1U, 2U, 4U, 4U, 8U, 16U}),
            random_.pick<const char*>({"", "", "", "xor.b32 %r3, %r3, 1;", "xor.b32 %r3, %r3, 32;",
                                       "add.u32 %r3, %r3, 1;", "add.u32 %r3, %r3, %size;",
                                       "shr.u32 %r3, %r3, 1;", "and.b32 %r3, %r3, 31;",
                                       "mov.u32 %r3, 5;", "mul.lo.u32 %r3, %r3, 5;"})};
  }

  std::string instruction(bool is_shared, unsigned size) {
    const char* space = is_shared ? "shared" : "global";
    const std::uint64_t choice = random_.below(counts_ ? 3 : 12);
    if (choice < 2 && (size == 4 || size == 8)) {
      return fmt::format("red{}.{}.add.u{} [%rd2], {};",
                         random_.pick<const char*>({"", "", "", ".cta"}), space, 8 * size,
                         size == 4 ? "%t" : "%rd3");
    }
    const char* order = random_.below(10) != 0 ? "" : ".volatile";
    const std::string type = size == 16 ? "v4.u32" : fmt::format("u{}", 8 * size);
    const char* value = size == 16 ? "{%r5, %r6, %r7, %r8}" : size == 8 ? "%rd3" : "%r5";
    if (choice < 6) return fmt::format("st{}.{}.{} [%rd2], {};", order, space, type, value);
    if (choice == 6 && !is_shared) return fmt::format("ld.global.nc.{} {}, [%rd2];", type, value);
    return fmt::format("ld{}.{}.{} {}, [%rd2];", order, space, type, value);
  }

  void add_access(const Access& usual) {
    Access access = random_access();
    if (random_.below(4) != 0) access.base = usual.base;
    if (random_.below(4) != 0) access.stride = usual.stride;
    const bool is_shared = access.base == std::string_view("%rd1");
    const unsigned size = std::max(1U, access.stride >> random_.pick({0, 0, 0, 1}));
    body_ += fmt::format(
        R"(
      mov.u32 %r3, {}; mov.u32 %r4, {}; {} rem.u32 %r3, %r3, %r4; mad.wide.u32 %rd2, %r3, {}, {};
      mov.u32 %r5, %r1; not.b32 %r6, %r1; mov.u32 %r7, %t; mov.u32 %r8, 1; mov.b64 %rd3, {{%r5, %r6}};
      {} @%p1 {}
      mov.b64 {{%r3, %r4}}, %rd3; xor.b32 %r3, %r3, %r8; add.u32 %r3, %r3, %r4;
      mad.lo.u32 %r1, %r1, 3, %r3; add.u32 %r1, %r1, %r5;
    )",
        is_shared ? "%t" : "%i", is_shared ? "%size" : "%r9", access.index, access.stride,
        access.base,
        random_.pick<const char*>(
            {"setp.ge.u32 %p1, %t, 0;", "setp.ge.u32 %p1, %t, 0;", "setp.lt.u32 %p1, %t, 32;",
             "setp.lt.u32 %p1, %t, 7;", "setp.eq.u32 %p1, %t, 5;",
             "shr.u32 %r10, %t, 5; setp.eq.u32 %p1, %r10, 1;", "setp.lt.u32 %p1, %i, %size;"}),
        instruction(is_shared, size));
  }

  // Below 7.0, it matters which lanes take a path together.
  void add_branch(const Access& usual, std::uint64_t label) {
    if (random_.below(3) != 0) return add_access(usual);
    body_ += fmt::format("and.b32 %r10, %t, {}; setp.eq.u32 %p4, %r10, 0; @%p4 bra ELSE{};",
                         random_.pick({1, 16, 31, 32}), label);
    for (std::uint64_t left = 1 + random_.below(2); left != 0; --left) add_access(usual);
    body_ += fmt::format("bra JOIN{0}; ELSE{0}:", label);
    for (std::uint64_t left = random_.below(3); left != 0; --left) add_access(usual);
    body_ +=
        fmt::format("{} JOIN{}:", label == 1 ? random_.pick<const char*>({"", "ret;"}) : "", label);
  }

  Random random_;
  bool is_sampled_ = false;
  const bool counts_ = random_.below(8) == 0;  // mostly with atomics
  std::string body_;
};

}  // namespace assay::emulator
