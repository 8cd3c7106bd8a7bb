#include "harness/emulator/memory/lazy_array.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>

namespace assay::emulator {
namespace {

constexpr std::align_val_t kRowAlignment{64};

std::uint8_t* allocate_zeroed(std::size_t size) {
  if (size < kSmallestMapping) {
    return static_cast<std::uint8_t*>(std::memset(operator new(size, kRowAlignment), 0, size));
  }
  void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  // One byte written would otherwise cost 2 MiB.
  madvise(mapping, size, MADV_NOHUGEPAGE);
  return static_cast<std::uint8_t*>(mapping);
}

}  // namespace

LazyBytes::LazyBytes(std::size_t size) : bytes_(allocate_zeroed(size), Release{size}) {}

void LazyBytes::Release::operator()(std::uint8_t* bytes) const {
  if (size < kSmallestMapping) {
    operator delete(bytes, kRowAlignment);
  } else {
    munmap(bytes, size);
  }
}

void LazyBytes::clear(std::size_t offset, std::size_t count) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t begin = (offset + page - 1) / page * page;
  const std::size_t end = (offset + count) / page * page;
  if (count < kSmallestMapping || begin >= end ||
      madvise(data() + begin, end - begin, MADV_DONTNEED) != 0) {
    std::memset(data() + offset, 0, count);
    return;
  }
  std::memset(data() + offset, 0, begin - offset);
  std::memset(data() + end, 0, offset + count - end);
}

}  // namespace assay::emulator
