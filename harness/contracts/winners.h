#pragma once

#include "harness/contracts/contract.h"
#include "reference/search.h"

// What the contracts, cases and comparison of searches share.
namespace assay {

using Nonces = std::vector<std::uint32_t>;

// The count, then the nonces.
Bytes encode_winners(Nonces winners);
// Nothing if the count is more than the bytes hold.
std::optional<Nonces> decode_winners(ByteView output);

reference::NonceRange nonce_range(const Sizes& sizes);

// The hash that a search applies to each header. Each thread needs its own.
std::function<Bytes(ByteView)> header_hash(const Contract& searched, const Sizes& sizes,
                                           reference::Trace* trace = nullptr);

}  // namespace assay
