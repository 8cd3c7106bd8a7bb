#include "reference/primitives.h"

#include "harness/contracts/algorithms/algorithms.h"

namespace assay {
namespace {

struct Primitive {
  std::string name;
  std::string summary;
  std::uint64_t in_bytes;
  std::uint64_t out_bytes;
  unsigned word_bytes;
  Bytes (*result)(ByteView item);
  std::string function;  // the same, as C++
};

Contract primitive_contract(const Primitive& p) {
  const unsigned in_word_bytes = p.in_bytes % p.word_bytes == 0 ? p.word_bytes : 1;
  return {.name = "primitive_" + p.name,
          .summary = p.summary,
          .arguments = {arg::output(p.out_bytes, p.word_bytes),
                        arg::input("in", p.in_bytes, in_word_bytes), arg::count()},
          .batch = "count",
          .reference = builtin_reference([result = p.result](const Item& item, reference::Trace*) {
            return result(item.inputs.at("in"));
          }),
          .cost = [bytes = p.in_bytes](const Sizes&) { return 20 + 2 * double(bytes); },
          .portable = {{{"primitives.h"}, "primitives::" + p.function + "(in)"}}};
}

// Items 1 to 66 get the counts 0 to 65. Of the others, half stay near the word's width.
template <class Word>
void shape_rotation(std::span<std::uint8_t> item, std::uint64_t index) {
  std::uint8_t* const place = &item[sizeof(Word)];
  const auto drawn = reference::load_le<std::uint32_t>(place);
  const Word count = index >= 1 && index <= 66 ? index - 1 : drawn >> 31 != 0 ? drawn : drawn % 130;
  reference::store_le(place, count);
}

class PrimitiveList {
 public:
  void add(const Primitive& primitive) { contracts_.push_back(primitive_contract(primitive)); }

  template <class Lane>
  void add_vector(unsigned lanes) {
    const std::string type = type_name<Lane>(lanes);
    const std::uint64_t bytes = lanes * sizeof(Lane);
    add({"xor_" + type, "The xor of two " + type + " vectors", 2 * bytes, bytes, sizeof(Lane),
         reference::primitives::xor_lanes<Lane>, instance<Lane>("xor_lanes")});
    add({"add_" + type, "The lane-by-lane sum of two " + type + " vectors", 2 * bytes, bytes,
         sizeof(Lane), reference::primitives::add_lanes<Lane>, instance<Lane>("add_lanes")});
  }

  template <class Word>
  void add_rotations() {
    const std::string bits = std::to_string(8 * sizeof(Word));
    for (const bool left : {true, false}) {
      add({(left ? "rotl" : "rotr") + bits,
           std::string("A word rotated ") + (left ? "left" : "right") + " by a count modulo " +
               bits,
           2 * sizeof(Word), sizeof(Word), sizeof(Word),
           left ? reference::primitives::rotate_left<Word>
                : reference::primitives::rotate_right<Word>,
           instance<Word>(left ? "rotate_left" : "rotate_right")});
      contracts_.back().shape_input = shape_rotation<Word>;
    }
  }

  template <class Lane>
  void add_byte_swap(unsigned lanes) {
    const std::string type = type_name<Lane>(lanes);
    const std::uint64_t bytes = lanes * sizeof(Lane);
    add({"byte_swap_" + type, "The bytes of each lane of a " + type + " reversed", bytes, bytes,
         sizeof(Lane), reference::primitives::swap_lane_bytes<Lane>,
         instance<Lane>("swap_lane_bytes")});
  }

  std::vector<Contract> take() { return std::move(contracts_); }

 private:
  template <class Lane>
  static std::string instance(const std::string& function) {
    return function + "<std::uint" + std::to_string(8 * sizeof(Lane)) + "_t>";
  }

  template <class Lane>
  static std::string type_name(unsigned lanes) {
    const std::string bits = std::to_string(8 * sizeof(Lane));
    return 'u' + (lanes == 1 ? bits : bits + 'x' + std::to_string(lanes));
  }

  std::vector<Contract> contracts_;
};

}  // namespace

std::vector<Contract> primitive_contracts() {
  using reference::primitives::exchange_lanes;
  using reference::primitives::load;
  PrimitiveList list;
  list.add_vector<std::uint8_t>(4);
  for (const unsigned lanes : {4, 8, 16}) list.add_vector<std::uint32_t>(lanes);
  for (const unsigned lanes : {2, 4}) list.add_vector<std::uint64_t>(lanes);
  list.add({"join", "Two u32x8 vectors as one u32x16", 64, 64, 4, load<0, 64>, "load<0, 64>"});
  list.add_rotations<std::uint32_t>();
  list.add_rotations<std::uint64_t>();
  for (const unsigned lanes : {1, 8, 16}) list.add_byte_swap<std::uint32_t>(lanes);
  list.add_byte_swap<std::uint64_t>(1);
  list.add({"load32", "A cached load of 4 bytes", 4, 4, 4, load<0, 4>, "load<0, 4>"});
  list.add({"load64", "A cached load of 8 bytes", 8, 8, 8, load<0, 8>, "load<0, 8>"});
  list.add({"load256", "A cached load of 32 bytes, aligned to 16", 48, 32, 4, load<16, 32>,
            "load<16, 32>"});
  list.add(
      {"load_unaligned32", "A load of 4 bytes at any address", 5, 4, 4, load<1, 4>, "load<1, 4>"});
  list.add(
      {"load_unaligned64", "A load of 8 bytes at any address", 9, 8, 8, load<1, 8>, "load<1, 8>"});
  list.add({"load_widening", "4 bytes at any address, zero-extended to 8", 5, 8, 8, load<1, 8>,
            "load<1, 8>"});
  list.add({"lane_exchange", "Each of 32 lanes reads the lane that it names", 256, 128, 4,
            exchange_lanes, "exchange_lanes"});
  list.add({"lane_exchange4", "Each of 4 lanes reads the lane that it names", 32, 16, 4,
            exchange_lanes, "exchange_lanes"});
  return list.take();
}

}  // namespace assay
