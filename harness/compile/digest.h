#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// SHA-256, in hex.
std::string digest_of(std::string_view bytes);

// A digest that differs for any two different lists.
std::string digest_of_parts(const std::vector<std::string>& parts);

}  // namespace assay
