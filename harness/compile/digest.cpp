#include "harness/compile/digest.h"

#include <openssl/sha.h>

#include <array>

#include "harness/model/archive.h"
#include "harness/model/bytes.h"

namespace assay {

std::string digest_of(std::string_view bytes) {
  std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), digest.data());
  return to_hex(digest);
}

std::string digest_of_parts(const std::vector<std::string>& parts) {
  return digest_of(pack(parts));
}

}  // namespace assay
