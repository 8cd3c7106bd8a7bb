#include "harness/contracts/oracles/openssl.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include <algorithm>
#include <cctype>
#include <climits>

#include "harness/contracts/contract.h"

namespace assay::openssl {
namespace {

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

std::optional<Bytes> if_done(bool done, Bytes out) {
  if (done) return out;
  ERR_clear_error();
  return std::nullopt;
}

Bytes or_refuse(std::optional<Bytes> out, const std::string& what) {
  if (!out) throw CannotRun("OpenSSL refused to compute " + what);
  return std::move(*out);
}

std::string letters_and_digits(std::string_view spelling) {
  std::string kept;
  for (const unsigned char c : spelling) {
    if (std::isalnum(c) != 0) kept += char(std::tolower(c));
  }
  return kept;
}

// Punctuation stays, as an underscore, except between a letter and a digit.
std::string identifier(std::string title) {
  if (title.starts_with("SHA2-")) title.erase(3, 2);
  std::string name;
  for (std::size_t i = 0; i < title.size(); ++i) {
    const auto c = static_cast<unsigned char>(title[i]);
    if (std::isalnum(c) != 0) {
      name += char(std::tolower(c));
    } else if (i == 0 || std::isalpha(title[i - 1]) == 0 || std::isdigit(title[i + 1]) == 0) {
      name += '_';
    }
  }
  return name;
}

void collect_digest(EVP_MD* method, void* list) {
  Digest digest{.name = identifier(EVP_MD_get0_name(method)),
                .title = EVP_MD_get0_name(method),
                .block_bytes = std::uint64_t(std::max(EVP_MD_get_block_size(method), 0)),
                .out_bytes = std::uint64_t(std::max(EVP_MD_get_size(method), 0)),
                .extendable = (EVP_MD_get_flags(method) & EVP_MD_FLAG_XOF) != 0};
  // Later releases give SHAKE no length. These are the lengths of release 3.0.
  if (digest.name == "shake128") digest.out_bytes = 16;
  if (digest.name == "shake256") digest.out_bytes = 32;
  auto& digests = *static_cast<std::vector<Digest>*>(list);
  const bool known = std::ranges::count(digests, digest.name, &Digest::name) != 0;
  if (known || digest.out_bytes == 0 || digest.block_bytes == 0) return;
  EVP_MD_up_ref(method);
  digest.method = {method, EVP_MD_free};
  EVP_MD_names_do_all(
      method,
      [](const char* name, void* spellings) {
        static_cast<std::vector<std::string>*>(spellings)->push_back(letters_and_digits(name));
      },
      &digest.spellings);
  digests.push_back(std::move(digest));
}

std::optional<Bytes> mac(const char* name, const char* digest, const OSSL_PARAM* parameters,
                         ByteView key, ByteView message) {
  Bytes out(EVP_MAX_MD_SIZE);
  std::size_t length = 0;
  const bool done =
      EVP_Q_mac(nullptr, name, nullptr, digest, parameters, never_null(key), key.size(),
                never_null(message), message.size(), out.data(), out.size(), &length) != nullptr;
  out.resize(length);
  return if_done(done, out);
}

// OpenSSL's BLAKE2 is a digest of one length, or a MAC that needs a key.
std::optional<Bytes> blake2(const char* digest_name, const char* mac_name,
                            const Blake2Operands& o) {
  if (o.key.empty()) {
    const Digest* digest = find_digest(digest_name);
    const bool plain = digest != nullptr && o.out_length == digest->out_bytes && o.salt.empty() &&
                       o.personal.empty();
    return plain ? std::optional(digest->hash(o.message, o.out_length)) : std::nullopt;
  }
  const auto octets = [](const char* name, ByteView bytes) {
    return OSSL_PARAM_construct_octet_string(name, const_cast<std::uint8_t*>(never_null(bytes)),
                                             bytes.size());
  };
  std::size_t size = o.out_length;
  const OSSL_PARAM parameters[] = {
      OSSL_PARAM_construct_size_t(OSSL_MAC_PARAM_SIZE, &size), octets(OSSL_MAC_PARAM_SALT, o.salt),
      octets(OSSL_MAC_PARAM_CUSTOM, o.personal), OSSL_PARAM_construct_end()};
  return mac(mac_name, nullptr, parameters, o.key, o.message);
}

const char* as_text(ByteView bytes) { return reinterpret_cast<const char*>(never_null(bytes)); }

}  // namespace

Bytes Digest::hash(ByteView message, std::uint64_t out_length) const {
  const Owned<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Bytes out(extendable ? out_length : out_bytes);
  const bool done = context && EVP_DigestInit_ex(context.get(), method.get(), nullptr) == 1 &&
                    EVP_DigestUpdate(context.get(), never_null(message), message.size()) == 1 &&
                    (extendable ? EVP_DigestFinalXOF(context.get(), out.data(), out.size())
                                : EVP_DigestFinal_ex(context.get(), out.data(), nullptr)) == 1;
  return or_refuse(if_done(done, std::move(out)), title);
}

Bytes Digest::hmac(ByteView key, ByteView message) const {
  return or_refuse(mac("HMAC", title.c_str(), nullptr, key, message), "HMAC with " + title);
}

Bytes Digest::pbkdf2(ByteView password, ByteView salt, std::uint64_t iterations,
                     std::uint64_t out_length) const {
  Bytes out(out_length);
  const bool done =
      std::max({password.size(), salt.size(), iterations, out_length}) <= INT_MAX &&
      PKCS5_PBKDF2_HMAC(as_text(password), int(password.size()), never_null(salt), int(salt.size()),
                        int(iterations), method.get(), int(out_length), out.data()) == 1;
  return or_refuse(if_done(done, std::move(out)), "PBKDF2 with " + title);
}

const std::vector<Digest>& digests() {
  static const std::vector<Digest> all = [] {
    // MD4 and Whirlpool are in this provider, if it is installed.
    static const Owned<OSSL_PROVIDER> legacy(
        OSSL_PROVIDER_try_load(nullptr, "legacy", 1),
        [](OSSL_PROVIDER* provider) { OSSL_PROVIDER_unload(provider); });
    if (!legacy) ERR_clear_error();
    std::vector<Digest> found;
    EVP_MD_do_all_provided(nullptr, collect_digest, &found);
    std::ranges::sort(found, {}, &Digest::name);
    return found;
  }();
  return all;
}

const Digest* find_digest(std::string_view spelling) {
  const std::string wanted = letters_and_digits(spelling);
  for (const Digest& digest : digests()) {
    if (std::ranges::count(digest.spellings, wanted) != 0) return &digest;
  }
  return nullptr;
}

std::optional<Bytes> blake2s(const Blake2Operands& operands) {
  return blake2("BLAKE2S-256", "BLAKE2SMAC", operands);
}

std::optional<Bytes> blake2b(const Blake2Operands& operands) {
  return blake2("BLAKE2B-512", "BLAKE2BMAC", operands);
}

std::optional<Bytes> scrypt(const ScryptOperands& o) {
  Bytes out(o.out_length);
  const bool done = EVP_PBE_scrypt(as_text(o.password), o.password.size(), never_null(o.salt),
                                   o.salt.size(), o.cost.n, o.cost.r, o.cost.p,
                                   std::uint64_t(kMaxItemBytes), out.data(), out.size()) == 1;
  return if_done(done, std::move(out));
}

// One block of the cipher's stream is the core of its constants, key and IV.
std::optional<Bytes> chacha_core(ByteView block, std::uint64_t rounds) {
  if (rounds != 20 || std::string_view(as_text(block), 16) != "expand 32-byte k")
    return std::nullopt;
  const Owned<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  Bytes out(64);
  int length = 0;
  const bool done =
      context &&
      EVP_EncryptInit_ex(context.get(), EVP_chacha20(), nullptr, &block[16], &block[48]) == 1 &&
      EVP_EncryptUpdate(context.get(), out.data(), &length, out.data(), 64) == 1;
  return if_done(done, out);
}

}  // namespace assay::openssl
