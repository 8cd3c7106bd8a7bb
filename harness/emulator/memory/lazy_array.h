#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace assay::emulator {

// Below this, a mapping of its own costs more than clearing the bytes.
inline constexpr std::size_t kSmallestMapping = std::size_t{128} << 10;

// Zeroed memory, aligned to 64 bytes, whose pages cost nothing until they are written.
class LazyBytes {
 public:
  LazyBytes() = default;
  // Throws std::bad_alloc.
  explicit LazyBytes(std::size_t size);

  std::uint8_t* data() const { return bytes_.get(); }
  // Makes a range zero again, giving back what pages it can.
  void clear(std::size_t offset, std::size_t count);

 private:
  struct Release {
    std::size_t size;
    void operator()(std::uint8_t* bytes) const;
  };
  std::unique_ptr<std::uint8_t, Release> bytes_{nullptr, Release{0}};
};

template <class T>
class LazyArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  LazyArray() = default;
  explicit LazyArray(std::size_t count) : bytes_(count * sizeof(T)) {}

  T* data() const { return reinterpret_cast<T*>(bytes_.data()); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  LazyBytes bytes_;
};

}  // namespace assay::emulator
