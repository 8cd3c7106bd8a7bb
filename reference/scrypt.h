#pragma once

#include "cores.h"

// RFC 7914.
namespace assay::reference {

// The function inside BlockMix. NeoScrypt replaces it.
struct Core {
  enum { salsa, chacha } cipher;
  unsigned rounds;

  Block operator()(const Block& in, Trace* trace) const {
    return cipher == salsa ? salsa_core(in, rounds, trace) : chacha_core(in, rounds, trace);
  }
  bool operator==(const Core&) const = default;
};

inline constexpr Core kSalsa20_8 = {Core::salsa, 8};

// scryptBlockMix, section 4. B is 2r blocks.
std::vector<Block> block_mix(std::span<const Block> B, Core core = kSalsa20_8,
                             Trace* trace = nullptr);

// scryptROMix, section 5. N is a power of two, 2 to 2^32.
std::vector<Block> ro_mix(std::span<const Block> B, std::uint64_t N, Core core = kSalsa20_8,
                          Trace* trace = nullptr);

// The same, in the caller's scratchpad of N entries, where it leaves them.
std::vector<Block> ro_mix_in(std::span<Block> V, std::span<const Block> B, Core core = kSalsa20_8,
                             Trace* trace = nullptr);

struct ScryptCost {
  std::uint64_t n = 1024;
  std::uint64_t r = 1;
  std::uint64_t p = 1;
};

// Throws unless scrypt accepts the cost. The RFC's N < 2^(16r) is left out: scrypt's author does
// not enforce it, and coins use N = 65536 with r = 1.
void check_scrypt_cost(const ScryptCost& cost);

// Section 6.
Bytes scrypt(ByteView password, ByteView salt, const ScryptCost& cost, std::uint64_t out_length,
             Trace* trace = nullptr);

// Litecoin's proof of work: an 80-byte header, as both password and salt, to 32 bytes.
Bytes scrypt_pow(ByteView header, std::uint64_t n = 1024, Trace* trace = nullptr);

}  // namespace assay::reference
