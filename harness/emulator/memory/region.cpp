#include "harness/emulator/memory/region.h"

#include <algorithm>
#include <utility>

#include "harness/base/random.h"

namespace assay::emulator {
namespace {

constexpr u64 kSmallestLazyFill = u64{1} << 20;

}  // namespace

Region::Region(Buffer description, Address start_address, u8* host_memory)
    : buffer(std::move(description)),
      start(start_address),
      on_host(host_memory != nullptr),
      own_(on_host ? 0 : buffer.size),
      defined_(buffer.size / 8 + 32),
      data_(on_host ? host_memory : own_.data()),
      bias_(start % 64) {
  if (on_host) define_all();
}

void Region::release() {
  own_ = {};
  defined_ = {};
  data_ = nullptr;
  details_.clear();
  pending_fills_ = std::vector<s16>();
}

u64 Region::run_length(u64 offset, u64 limit, bool defined) const {
  static_assert(std::endian::native == std::endian::little);
  u64 length = 0;
  while (length < limit) {
    const u64 bit = offset + bias_ + length;
    const u64 word = bitmap().word(bit / 64);
    const u64 others = (defined ? ~word : word) >> bit % 64;
    if (others != 0) return std::min<u64>(limit, length + std::countr_zero(others));
    length += 64 - bit % 64;
  }
  return limit;
}

void Region::mark(u64 offset, u64 count, bool defined) {
  u64 bit = offset + bias_;
  const u64 end = bit + count;
  if (defined) {
    const Bitmap bits = bitmap();
    for (; bit < end; bit = (bit | 63) + 1) {
      bits.add_to_word(bit / 64, low_bits(end - bit) << bit % 64);
    }
    return;
  }
  if (count != 0 && offset < defined_prefix_) defined_prefix_ = offset;
  const auto clear_within_word = [&](u64 stop) {
    const u64 bits = low_bits(stop - bit) << bit % 64;
    if ((bitmap().word(bit / 64) & bits) != 0)
      std::atomic_ref(bitmap().words[bit / 64]).fetch_and(~bits, std::memory_order_relaxed);
    bit = stop;
  };
  if (bit % 64 != 0) clear_within_word(std::min(end, (bit | 63) + 1));
  const u64 whole_words = (end - bit) / 64;
  if (whole_words != 0) defined_.clear(bit / 8, 8 * whole_words);
  bit += 64 * whole_words;
  if (bit < end) clear_within_word(end);
}

void Region::define_all() {
  mark(0, buffer.size, true);
  details_.clear();
}

Region::Digest Region::digest() {
  if (digest_) return *digest_;
  settle(0, buffer.size);
  Digest lanes = {1, 2, 3, 4};
  for (ByteView bytes :
       {ByteView(data_, buffer.size), ByteView(defined_.data(), buffer.size / 8 + 16)}) {
    const auto absorb = [&](std::size_t count) {
      Digest words{};
      std::memcpy(words.data(), bytes.data(), count);
      for (std::size_t i = 0; i < words.size(); ++i) lanes[i] = mix_bits(lanes[i] ^ words[i]) + 1;
      bytes = bytes.subspan(count);
    };
    while (bytes.size() >= sizeof(Digest)) absorb(sizeof(Digest));
    if (!bytes.empty()) absorb(bytes.size());
  }
  set_digest(lanes);
  return lanes;
}

Region::Snapshot Region::save_chunk(u64 chunk) const {
  const u64 offset = chunk * kChunkBytes, size = std::min(kChunkBytes, buffer.size - offset);
  Snapshot snapshot{offset, size, pending_fills_.empty() ? s16{-1} : pending_fills_[chunk]};
  if (details_.empty() && run_length(offset, size, false) == size) return snapshot;
  snapshot.bytes = std::make_unique_for_overwrite<u8[]>(size);
  std::memcpy(snapshot.bytes.get(), data_ + offset, size);
  if (offset + size <= defined_prefix_ || run_length(offset, size, true) == size) return snapshot;
  for (u64 word = offset / 64; word <= (offset + size - 1 + bias_) / 64; ++word) {
    snapshot.defined.push_back(bitmap().word(word));
  }
  return snapshot;
}

void Region::restore(const Snapshot& snapshot) {
  const auto& [offset, size, pending_fill, bytes, defined] = snapshot;
  if (!pending_fills_.empty()) pending_fills_[offset / kChunkBytes] = pending_fill;
  if (bytes) std::memcpy(data_ + offset, bytes.get(), size);
  mark(offset, size, bytes && defined.empty());
  for (u64 i = 0; i < defined.size(); ++i) {
    // The first and last words may hold bits of the chunks beside it.
    const u64 own = low_bits(size + bias_ - 64 * i) & ~low_bits(i == 0 ? bias_ : 0);
    bitmap().add_to_word(offset / 64 + i, defined[i] & own);
  }
}

void Region::drop_details(u64 offset, u64 count) {
  const u64 end = offset + count;
  for (u64 at = offset; at < end && !details_.empty();) {
    const u64 length = std::min(end - at, kDetailBytes - at % kDetailBytes);
    const auto page = details_.find(at / kDetailBytes);
    if (page != details_.end()) std::fill_n(&page->second.undefined[at % kDetailBytes], length, 0);
    at += length;
  }
}

void Region::forget(u64 offset, u64 count) {
  if (!is_threaded_) forget_digest();
  settle(offset, count);
  mark(offset, count, false);
  drop_details(offset, count);
}

void Region::forget_lazily(u64 offset, u64 count) {
  if (count == 0) return;
  forget_digest();
  if (!pending_fills_.empty())
    std::fill(&pending_fills_[offset / kChunkBytes],
              &pending_fills_[(offset + count - 1) / kChunkBytes] + 1, -1);
  // Whole pages of the bitmap are given back unread.
  const u64 undefined = count / 8 > 2 * kSmallestMapping ? 0 : run_length(offset, count, false);
  mark(offset + undefined, count - undefined, false);
  drop_details(offset, count);
}

void Region::mark_undefined(u64 offset, ByteView bits, const UndefinedStore& store) {
  settle(offset, bits.size());
  mark(offset, bits.size(), false);
  Details& page = details_[offset / kDetailBytes];
  std::ranges::copy(bits, &page.undefined[offset % kDetailBytes]);
  page.stores[offset % kDetailBytes / 4] = store;
}

Region::Byte Region::inspect(u64 offset, u8 poison) {
  settle(offset, 1);
  if (bitmap().test(offset, 1)) return {data_[offset]};
  const auto page = details_.find(offset / kDetailBytes);
  const u64 place = offset % kDetailBytes;
  if (page == details_.end() || page->second.undefined[place] == 0) return {poison, 0xff};
  return {data_[offset], page->second.undefined[place], &page->second.stores[place / 4]};
}

void Region::write(u64 offset, ByteView bytes) {
  if (bytes.empty()) return;
  if (!is_threaded_) forget_digest();
  std::memmove(data_ + offset, bytes.data(), bytes.size());
  mark(offset, bytes.size(), true);
}

void Region::read(u64 offset, std::span<u8> bytes, u8 poison) {
  settle(offset, bytes.size());
  for (u64 done = 0; done < bytes.size();) {
    const u64 defined = run_length(offset + done, bytes.size() - done, true);
    std::memmove(bytes.data() + done, data_ + offset + done, defined);
    done += defined;
    const u64 end = done + run_length(offset + done, bytes.size() - done, false);
    for (; done < end; ++done) {
      bytes[done] = details_.empty() ? poison : inspect(offset + done, poison).value;
    }
  }
}

void Region::fill(u64 offset, u64 count, u8 value) {
  forget_digest();
  const auto fill_now = [&](u64 begin, u64 end) {
    std::memset(data_ + begin, value, end - begin);
    mark(begin, end - begin, true);
  };
  if (count < kSmallestLazyFill || on_host) return fill_now(offset, offset + count);
  const u64 first = (offset + kChunkBytes - 1) / kChunkBytes;
  const u64 last = (offset + count) / kChunkBytes;
  fill_now(offset, first * kChunkBytes);
  fill_now(last * kChunkBytes, offset + count);
  mark(first * kChunkBytes, (last - first) * kChunkBytes, false);
  pending_fills_.resize(buffer.size / kChunkBytes + 1, -1);
  std::fill_n(&pending_fills_[first], last - first, value);
}

void Region::settle(u64 offset, u64 count) {
  if (pending_fills_.empty() || count == 0) return;
  for (u64 chunk = offset / kChunkBytes; chunk <= (offset + count - 1) / kChunkBytes; ++chunk) {
    if (pending_fills_[chunk] < 0) continue;
    const s16 value = std::exchange(pending_fills_[chunk], -1);
    const u64 end = (chunk + 1) * kChunkBytes;
    for (u64 at = chunk * kChunkBytes; at < end; at += run_length(at, end - at, true)) {
      const u64 length = run_length(at, end - at, false);
      std::memset(data_ + at, value, length);
      mark(at, length, true);
    }
  }
}

void Region::copy_from(Region& source, u64 source_offset, u64 offset, u64 count) {
  source.settle(source_offset, count);
  for (u64 done = 0; done < count;) {
    const u64 defined = source.run_length(source_offset + done, count - done, true);
    write(offset + done, {source.data_ + source_offset + done, defined});
    done += defined;
    const u64 end = done + source.run_length(source_offset + done, count - done, false);
    forget(offset + done, end - done);
    for (; done < end && source.has_undefined_stores(); ++done) {
      const Byte byte = source.inspect(source_offset + done, 0);
      data_[offset + done] = byte.value;
      if (byte.store != nullptr) mark_undefined(offset + done, {&byte.undefined, 1}, *byte.store);
    }
    done = end;
  }
}

}  // namespace assay::emulator
