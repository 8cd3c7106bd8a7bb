#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/vectors/write/writer.h"

// The writers, and what they share.
namespace assay::vectors {

std::unique_ptr<Writer> json_writer(const FilePlan& plan);
std::unique_ptr<Writer> rsp_writer(const FilePlan& plan);
std::unique_ptr<Writer> csv_writer(const FilePlan& plan);
std::unique_ptr<Writer> binary_writer(const FilePlan& plan);
std::unique_ptr<Writer> c_header_writer(const FilePlan& plan);

struct Value {
  const Argument* argument;
  std::string text;  // hex, a number, or the name of a choice
};

// The inputs, the sizes that do not follow from them, then the outputs.
std::vector<Value> values_of(const Vector& vector);

// "a, b".
std::string comma_list(const std::vector<std::string>& words);

// The only algorithm of a format that cannot mix them. Throws UsageError.
const Contract& sole_contract(const FilePlan& plan, std::string_view format);

}  // namespace assay::vectors
