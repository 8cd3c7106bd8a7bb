#pragma once

#include "harness/contracts/cases/size_space.h"

namespace assay {

// Joins answers of the same sizes into batches that the space allows, and leaves out those for
// which there is none. Batches at the default parameters come first, the fullest leading. For a
// search, an answer of the hash that it runs becomes a search for that header's nonce.
std::vector<Case> batch_answers(const Contract& contract, const SizeSpace& space,
                                const std::vector<Case>& answers, std::uint64_t seed);

// A search of a few nonces around the header's own. `wanted` holds the hash's parameters and
// `swap_nonce`. Nothing if the space has no such search.
std::optional<Case> search_around(const Contract& search, const SizeSpace& space, ByteView header,
                                  ByteView target, Sizes wanted);

// The same items dealt out over a batch of about `width`, for a contract that has only vectors.
std::optional<Case> widened(const Contract& contract, const SizeSpace& space, Case batch,
                            std::uint64_t width);

}  // namespace assay
