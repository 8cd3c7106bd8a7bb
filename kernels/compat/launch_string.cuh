// CudaMiner's launch strings: an optional family letter, then blocks, `x` and warps per block.
#pragma once

#include <cctype>
#include <cstring>

#include "require.cuh"

namespace kernels::compat {

struct LaunchShape {
  bool four_lanes = false;
  bool read_only_cache = false;
  size_t blocks = 0;  // 0 asks for tuning.
  size_t warps_per_block = 0;

  size_t warps() const { return blocks * warps_per_block; }
  size_t hashes_per_warp() const { return four_lanes ? 8 : 32; }
  size_t hashes() const { return warps() * hashes_per_warp(); }
};

// Advances `text` past the number. Gives 0 if there is none.
inline size_t take_number(const char*& text) {
  if (std::isdigit(static_cast<unsigned char>(*text)) == 0) return 0;
  char* end = nullptr;
  const size_t number = std::strtoul(text, &end, 10);
  text = end;
  return number;
}

inline LaunchShape parse_launch_string(const char* text) {
  constexpr size_t kMostBlocks = 65535;
  constexpr size_t kMostWarps = 32;
  LaunchShape shape;
  if (text == nullptr || *text == '\0' || std::strcmp(text, "auto") == 0) return shape;
  const char* rest = text;
  if (std::strchr("LFKSTYZXfkt", *rest) != nullptr) {
    shape.four_lanes = std::strchr("Xfkt", *rest) != nullptr;
    shape.read_only_cache = std::strchr("TZt", *rest) != nullptr;
    if (*++rest == '\0') return shape;
  }
  shape.blocks = take_number(rest);
  if (*rest == 'x') shape.warps_per_block = take_number(++rest);
  require(shape.blocks >= 1 && shape.blocks <= kMostBlocks && shape.warps_per_block >= 1 &&
              shape.warps_per_block <= kMostWarps,
          "cuda_throughput",
          "device_config is \"%.40s\", but must be like K16x8: an optional letter of LFKSTYZXfkt, "
          "1 to %zu blocks, x, 1 to %zu warps",
          text, kMostBlocks, kMostWarps);
  return shape;
}

}  // namespace kernels::compat
