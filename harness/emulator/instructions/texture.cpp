#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/base/error.h"
#include "harness/emulator/access.h"
#include "harness/emulator/floats/format.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/instructions/settings.h"

namespace assay::emulator {
namespace {

struct TextureFetch {
  bool float_coordinates = false;
};

// Far outside any texture, yet safe to compute with.
constexpr double kFarCoordinate = 0x1p40;

[[gnu::always_inline]] inline s64 texel_number(u64 coordinate, TextureFetch fetch, bool normalized,
                                               s64 size) {
  if (!fetch.float_coordinates) return static_cast<s32>(coordinate);
  const auto real = std::bit_cast<float>(static_cast<u32>(coordinate));
  // NaN and subnormal numbers count as zero.
  if (!(std::abs(real) >= std::numeric_limits<float>::min())) return 0;
  const double position =
      std::clamp<double>(real, -kFarCoordinate, kFarCoordinate) * (normalized ? size : 1);
  const auto whole = static_cast<s64>(position);
  return whole - (position < static_cast<double>(whole) ? 1 : 0);
}

// Nothing for a texel of the border. Only normalised coordinates wrap or mirror.
[[gnu::always_inline]] inline std::optional<u64> inside_edges(s64 at, s64 size, Texture::Edge edge,
                                                              bool normalized) {
  const auto modulo = [&](s64 period) { return (at % period + period) % period; };
  if (at >= 0 && at < size) return at;
  if (edge == Texture::Edge::border) return std::nullopt;
  if (edge == Texture::Edge::clamp || !normalized) return std::clamp<s64>(at, 0, size - 1);
  if (edge == Texture::Edge::wrap) return modulo(size);
  return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
}

unsigned texel_bytes(const Texture& texture) { return texture.channels * texture.channel_bits / 8; }

std::optional<Address> texel_address(const Texture& texture, TextureFetch fetch, u64 x, u64 y) {
  const bool linear_memory = texture.height == 0;
  const bool normalized = texture.normalized_coordinates && !linear_memory;
  const auto locate = [&](u64 coordinate, u64 size, Texture::Edge edge)
      __attribute__((always_inline)) {
    if (linear_memory || !fetch.float_coordinates) edge = Texture::Edge::border;
    return inside_edges(texel_number(coordinate, fetch, normalized, size), size, edge, normalized);
  };
  const auto column = locate(x, texture.width, texture.edge_x);
  const auto row = linear_memory ? 0 : locate(y, texture.height, texture.edge_y);
  if (!column || !row) return std::nullopt;
  return texture.data + *row * texture.pitch + *column * texel_bytes(texture);
}

u32 channel_value(const Texture& texture, u64 bits) {
  const unsigned width = texture.channel_bits;
  if (texture.format == Texture::Format::floating) {
    if (width == 32) return bits;
    const FloatFormat single(Precision::f32), half(Precision::f16);
    // A NaN keeps its sign and payload.
    if (half.is_nan(bits)) return (bits & half.sign()) << 16 | single.infinity() | bits << 13;
    return convert_float(single, half, bits, Rounding::nearest_even);
  }
  const bool is_signed = texture.format == Texture::Format::signed_integer;
  const s64 number = is_signed ? static_cast<s64>(bits << (64 - width)) >> (64 - width) : bits;
  if (!texture.read_as_normalized_float || width == 32) return number;
  const auto most = static_cast<float>(low_bits(width - is_signed));
  return std::bit_cast<u32>(std::max(static_cast<float>(number) / most, -1.0F));
}

const Texture& texture_of(Warp& warp, const Op& op, unsigned lane) {
  const Texture* texture = warp.texture(warp.bits(op.in[0], lane));
  if (texture == nullptr) {
    warp.fail(warp.finding(
        Kind::out_of_bounds, warp.describe(lane) + " reads a texture object that does not exist",
        "Create the object or bind the reference before the launch, and destroy it afterwards."));
  }
  if (texture->linear_filter && texture->height != 0) {
    throw CannotRun("the emulator does not run tex with linear filtering, which is approximate");
  }
  return *texture;
}

// Fetches for those of `lanes` that use the same texture as the first, and returns them.
LaneMask fetch_from_one_texture(Warp& warp, const Op& op, LaneMask lanes) {
  const Texture texture = texture_of(warp, op, first_lane(lanes));
  const u64 handle = warp.bits(op.in[0], first_lane(lanes));
  LaneMask served = 0, inside = 0;
  Addresses addresses{};
  for (const unsigned lane : EachLane(lanes)) {
    if (warp.bits(op.in[0], lane) != handle) continue;
    served |= lane_bit(lane);
    const std::optional<Address> address =
        texel_address(texture, from_mode<TextureFetch>(op.mode), warp.bits(op.in[1], lane),
                      warp.bits(op.in[2], lane));
    if (address) inside |= lane_bit(lane);
    addresses[lane] = address.value_or(0);
  }
  const u8 size = texel_bytes(texture), channel_bytes = texture.channel_bits / 8;
  Packet packet;
  if (inside != 0) {
    load(warp, Access{.space = ptx::Space::global, .size = size, .non_coherent = true}, inside,
         addresses, packet);
  }
  if (inside == warp.lanes && texture.channels == 4 && channel_bytes == 4 &&
      has_whole_outputs(op)) {
    write_whole_outputs(warp, op, packet, size);
    return served;
  }
  for (const unsigned lane : EachLane(served)) {
    for (int channel = 0; channel < 4; ++channel) {
      Value value;
      if (has_lane(inside, lane) && channel < texture.channels) {
        value = packet.get(size, lane, channel * channel_bytes, channel_bytes);
        value.bits = channel_value(texture, value.bits);
        if (value.undefined != 0 && channel_bytes != 4) value.undefined = low_bits(32);
      }
      warp.set(op.out[channel], lane, value);
    }
  }
  return served;
}

void fetch_texels(Warp& warp, const Op& op) {
  for (const Reg input : op.in) warp.require_defined(input, Use::address);
  for (LaneMask left = warp.lanes; left != 0;) left &= ~fetch_from_one_texture(warp, op, left);
}

bool decode_tex(Decoder& d) {
  using Shape = ptx::Operand::Kind;
  const std::optional<unsigned> two = d.take_one_of({"1d", "2d"});
  if (!two || !d.take("v4") || !d.take_one_of({"u32", "s32", "f32"})) return false;
  const std::optional<unsigned> real = d.take_one_of({"s32", "f32"});
  expect_operands(d, 2);
  const ptx::Operand &out = d.operand(0), &place = d.operand(1);
  if (!real || out.kind != Shape::vector || out.elements.size() != 4 ||
      place.kind != Shape::address || place.elements.size() != 2 ||
      place.elements[0].kind == Shape::variable) {
    return false;
  }
  const ptx::Operand& at = place.elements[1];
  const auto coordinates = at.kind == Shape::vector ? std::span(at.elements) : std::span(&at, 1);
  if (coordinates.size() != *two + 1) return false;
  Op op{.run = fetch_texels, .mode = to_mode(TextureFetch{*real == 1}), .result_bits = 32};
  for (const ptx::Operand& element : out.elements) op.out.push_back(d.destination(element, 32));
  op.in = {d.source(place.elements[0], 64), d.source(coordinates[0], 32),
           *two ? d.source(coordinates[1], 32) : d.constant(0)};
  d.emit(op);
  return true;
}

}  // namespace

void add_texture_family(InstructionSet& set) { set.add("tex", decode_tex); }

}  // namespace assay::emulator
