#pragma once

#include <atomic>
#include <cstring>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "harness/emulator/lanes.h"
#include "harness/emulator/memory/lazy_array.h"

namespace assay::emulator {

// The store that left undefined bits in a word.
struct UndefinedStore {
  Origin origin = 0;
  InstructionId instruction = 0;
  u32 thread = 0;
  u64 block = 0;
};

// The bytes of a buffer, and which are defined. One bit a byte answers that; the rare bytes that a
// kernel stored with undefined bits have their details in pages on the side.
class Region {
 public:
  struct Byte {
    u8 value = 0;
    u8 undefined = 0;
    const UndefinedStore* store = nullptr;  // null if it is defined, or was never written
  };

  // `start` is its generic address. Without `host_memory` it has its own, which starts undefined.
  Region(Buffer description, Address start, u8* host_memory = nullptr);

  const Buffer buffer;
  const Address start;
  const bool on_host;

  u8* data() const { return data_; }
  bool live() const { return data_ != nullptr; }
  bool holds(Address address, u64 size) const {
    return address - start < buffer.size && size <= buffer.size - (address - start);
  }
  void release();

  // Which bytes are surely defined, for one aligned access at a time. Ask inspect() about the rest.
  struct Bitmap {
    u64* words;
    u64 bias;  // makes an aligned address an aligned place among the bits
    bool is_threaded;

    u64 word(u64 index) const {
      return std::atomic_ref(words[index]).load(std::memory_order_relaxed);
    }
    void add_to_word(u64 index, u64 bits) const {
      if (!is_threaded) {
        words[index] |= bits;
      } else if (bits == ~u64{0}) {
        std::atomic_ref(words[index]).store(bits, std::memory_order_relaxed);
      } else if ((word(index) & bits) != bits) {
        std::atomic_ref(words[index]).fetch_or(bits, std::memory_order_relaxed);
      }
    }
    bool test(u64 offset, unsigned size) const {
      const u64 bit = offset + bias, wanted = (u64{1} << size) - 1;
      return (word(bit / 64) >> bit % 64 & wanted) == wanted;
    }
    void set(u64 offset, unsigned size) const {
      const u64 bit = offset + bias;
      add_to_word(bit / 64, ((u64{1} << size) - 1) << bit % 64);
    }
    // The bits of an access of 8 * sizeof(Bits) bytes, which no other shares.
    template <class Bits>
    std::atomic_ref<Bits> bits_at(u64 offset) const {
      return std::atomic_ref(
          *reinterpret_cast<Bits*>(reinterpret_cast<u8*>(words) + (offset + bias) / 8));
    }
  };
  Bitmap bitmap() const { return {reinterpret_cast<u64*>(defined_.data()), bias_, is_threaded_}; }
  // True only if every byte before `end` is defined. Over many calls it reads each bit once.
  bool is_defined_below(u64 end) {
    if (end > defined_prefix_ && !is_threaded_) extend_defined_prefix();
    return end <= defined_prefix_;
  }
  // As far as is_defined_below() has looked.
  u64 defined_prefix() const { return defined_prefix_; }
  // While this holds, several threads may define different bytes, and settle different chunks.
  void share_among_threads(bool is_shared) {
    extend_defined_prefix();
    is_threaded_ = is_shared;
  }
  // After that, they may also forget() the bytes of one access, unless it has_undefined_stores().
  void let_threads_forget() { defined_prefix_ = 0; }

  // The length of the run of bytes from `offset` that are, or are not, surely defined.
  u64 run_length(u64 offset, u64 limit, bool defined) const;
  // True only if nothing ever wrote these bytes.
  bool is_surely_unwritten(u64 offset, u64 count) const {
    return details_.empty() && pending_fills_.empty() && run_length(offset, count, false) == count;
  }
  void mark_defined(u64 offset, u64 count) { mark(offset, count, true); }
  // As if nothing had ever written there.
  void forget(u64 offset, u64 count);
  // The same without backing any page. Bytes nearby that only a huge fill has written may go too.
  void forget_lazily(u64 offset, u64 count);
  // For bytes within one word, each with some undefined `bits`.
  void mark_undefined(u64 offset, ByteView bits, const UndefinedStore& store);
  // A byte that was never written reads as `poison`.
  Byte inspect(u64 offset, u8 poison);

  void write(u64 offset, ByteView bytes);
  void read(u64 offset, std::span<u8> bytes, u8 poison);
  void fill(u64 offset, u64 count, u8 value);
  void copy_from(Region& source, u64 source_offset, u64 offset, u64 count);
  // Carries out the fills that were put off in a range.
  void settle(u64 offset, u64 count);
  bool has_undefined_stores() const { return !details_.empty(); }
  void define_all();
  // Of its bytes, and of which are defined.
  using Digest = std::array<u64, 4>;
  Digest digest();
  // For a change through data().
  void forget_digest() { digest_.reset(); }
  // For bytes that are known to have this one. The host may change its own at any time.
  void set_digest(const Digest& digest) {
    if (!on_host) digest_ = digest;
  }

  // Fills are put off, and contents saved, by the chunk.
  static constexpr u64 kChunkBytes = u64{64} << 10;
  bool has_pending_fills() const { return !pending_fills_.empty(); }
  struct Snapshot {
    u64 offset = 0, size = 0;
    s16 pending_fill = -1;
    std::unique_ptr<u8[]> bytes;  // null if nothing had written any
    std::vector<u64> defined;     // empty if all or none were
  };
  Snapshot save_chunk(u64 chunk) const;
  // Undoes stores of defined values, and forget().
  void restore(const Snapshot& snapshot);

 private:
  static constexpr u64 kDetailBytes = 256;
  struct Details {
    std::array<u8, kDetailBytes> undefined{};  // 0 in a byte that was never written
    std::array<UndefinedStore, kDetailBytes / 4> stores;
  };

  void mark(u64 offset, u64 count, bool defined);
  void extend_defined_prefix() {
    defined_prefix_ += run_length(defined_prefix_, buffer.size - defined_prefix_, true);
  }
  void drop_details(u64 offset, u64 count);

  LazyBytes own_, defined_;
  u8* data_;
  u64 bias_;
  u64 defined_prefix_ = 0;
  bool is_threaded_ = false;
  std::optional<Digest> digest_;
  std::unordered_map<u64, Details> details_;
  // By chunk: a value that its unwritten bytes hold, or -1. A huge memset must not back its pages.
  std::vector<s16> pending_fills_;
};

}  // namespace assay::emulator
