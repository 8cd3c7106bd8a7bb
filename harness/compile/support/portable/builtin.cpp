// For the entry points that assay writes around the references of reference/.

#include <cstdint>
#include <cstring>
#include <vector>

namespace assay_support {

// In words where it can be, since each store to a thread's own place is a trip to memory.
inline void put(std::uint8_t* out, const std::vector<std::uint8_t>& answer, std::size_t bytes) {
  struct alignas(16) Words {
    std::uint64_t low, high;
  };
  std::size_t done = 0;
  for (; reinterpret_cast<std::uintptr_t>(out) % 16 == 0 && done + 16 <= bytes; done += 16)
    *reinterpret_cast<Words*>(out + done) = *reinterpret_cast<const Words*>(answer.data() + done);
  for (; done < bytes; ++done) out[done] = answer[done];
}

}  // namespace assay_support
