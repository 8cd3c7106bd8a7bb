#pragma once

#include "harness/contracts/contract.h"

// The words in which contracts list their arguments.
namespace assay::arg {

Argument input(std::string name, std::uint64_t bytes, unsigned word_bytes = 1);
Argument output(std::uint64_t bytes, unsigned word_bytes = 1);

// A buffer of `length` units for each item.
Argument input(std::string name, const std::string& length, std::uint64_t unit_bytes = 1,
               unsigned word_bytes = 1);
Argument output(const std::string& length, std::uint64_t unit_bytes = 1, unsigned word_bytes = 1);

Argument optional(Argument input);

Argument count(std::string name = "count");
Argument length(std::string name, Domain domain, std::uint64_t usual, std::uint64_t block);
Argument elements(std::string name, Domain domain);
Argument parameter(std::string name, Domain domain, std::uint64_t usual);

Argument with_default(Argument size, std::uint64_t value);

}  // namespace assay::arg
