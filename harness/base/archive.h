#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "harness/base/bytes.h"

// Lists a struct's members for Archive. Leaving one out is a compile error.
#define ASSAY_MEMBERS(Type, ...)     \
  inline auto members(Type& whole) { \
    auto& [__VA_ARGS__] = whole;     \
    return std::tie(__VA_ARGS__);    \
  }

namespace assay {

// Moves values to or from raw bytes, with no copy of large buffers. The layout is this build's
// own, so it is for pipes and the cache, never for a file that users keep.
class Archive {
 public:
  using Mover = std::function<void(void* bytes, std::size_t count)>;

  // A sequence's bytes are the value's own, so the sink may keep them for later.
  template <class T>
  static void write(const T& value, Mover sink) {
    Archive(false, std::move(sink)).move(const_cast<T&>(value));
  }
  template <class T>
  static T read(Mover source) {
    T value{};
    Archive(true, std::move(source)).move(value);
    return value;
  }

 private:
  Archive(bool reading, Mover mover) : reading_(reading), mover_(std::move(mover)) {}

  std::uint64_t move_count(std::uint64_t count) {
    move(count);
    return count;
  }

  template <class T>
  void move(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      mover_(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      move_sequence(value);
    } else {
      std::apply([this](auto&... member) { (this->move(member), ...); }, members(value));
    }
  }

  template <class Sequence>
  void move_sequence(Sequence& items) {
    const std::uint64_t count = move_count(items.size());
    if constexpr (std::is_same_v<Sequence, Bytes>) {
      if (reading_) items = large_bytes(count);
    }
    if (reading_) items.resize(count);
    if constexpr (std::is_arithmetic_v<typename Sequence::value_type>) {
      if (count != 0) mover_(items.data(), count * sizeof items[0]);
    } else {
      for (auto& item : items) move(item);
    }
  }

  template <class T>
  void move(std::optional<T>& value) {
    if (move_count(value.has_value()) == 0) return;
    move(reading_ ? value.emplace() : *value);
  }

  template <class Key, class Value, class Order>
  void move(std::map<Key, Value, Order>& entries) {
    const std::uint64_t count = move_count(entries.size());
    if (!reading_) {
      for (auto& [key, value] : entries) {
        move(const_cast<Key&>(key));
        move(value);
      }
      return;
    }
    for (std::uint64_t i = 0; i < count; ++i) {
      Key key{};
      move(key);
      move(entries.try_emplace(key).first->second);
    }
  }

  bool reading_;
  Mover mover_;
};

template <class T>
std::string pack(const T& value) {
  std::string packed;
  Archive::write(value, [&](void* bytes, std::size_t count) {
    packed.append(static_cast<const char*>(bytes), count);
  });
  return packed;
}

template <class T>
T unpack(std::string_view packed) {
  return Archive::read<T>([&](void* bytes, std::size_t count) {
    if (count > packed.size()) throw std::length_error("a packed value ends early");
    std::memcpy(bytes, packed.data(), count);
    packed.remove_prefix(count);
  });
}

}  // namespace assay
