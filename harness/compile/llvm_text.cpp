#include "harness/compile/llvm_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <set>

#include "harness/base/error.h"
#include "harness/base/text.h"
#include "harness/compile/portable_ptx.h"

namespace assay::llvm_text {
namespace {

constexpr std::string_view kStubMark = "// missing ";

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The first global's name from `from` on, without its @.
std::string name_in(std::string_view line, std::size_t from = 0) {
  const std::size_t at = line.find('@', from) + 1;
  return std::string(line.substr(at, line.find_first_of("(, ", at) - at));
}

// "{ i32 65535, void ()* @f, i8* null }, ...", in the order of priority.
std::string constructor_calls(std::string_view list) {
  std::multimap<int, std::string> constructors;
  for (std::size_t at = 0; (at = list.find("{ i32 ", at)) != std::string_view::npos; ++at)
    constructors.emplace(std::atoi(&list[at + 6]), name_in(list, at));
  std::string calls;
  for (const auto& [priority, name] : constructors)
    calls += fmt::format("  call void @{}()\n", name);
  return calls;
}

std::string without_host_attributes(std::string line) {
  for (const char* key : {"\"target-cpu\"=\"", "\"target-features\"=\"", "\"tune-cpu\"=\""}) {
    if (const std::size_t at = line.find(key); at != std::string::npos)
      line.replace(at, line.find('"', at + std::string_view(key).size()) + 1 - at, "nounwind");
  }
  // A function that is declared pure may now give up, and its callers must not assume otherwise.
  for (const char* promise :
       {" willreturn", " readnone", " readonly", " argmemonly", " speculatable"})
    line = replace_all(line, promise, " nounwind");
  if (const std::size_t at = line.find(" memory("); at != std::string::npos)
    line.replace(at, line.find(')', at) + 1 - at, " nounwind");
  return line;
}

std::string wide_divisions(std::string_view inlining) {
  return fmt::format(R"(
define internal i128 @assay.quotient(i128 %a, i128 %b) alwaysinline {{
  %a0 = trunc i128 %a to i64
  %as = lshr i128 %a, 64
  %a1 = trunc i128 %as to i64
  %b0 = trunc i128 %b to i64
  %bs = lshr i128 %b, 64
  %b1 = trunc i128 %bs to i64
  %q0 = call i64 @assay_quotient_half(i64 %a0, i64 %a1, i64 %b0, i64 %b1, i64 0)
  %q1 = call i64 @assay_quotient_half(i64 %a0, i64 %a1, i64 %b0, i64 %b1, i64 64)
  %low = zext i64 %q0 to i128
  %high = zext i64 %q1 to i128
  %moved = shl i128 %high, 64
  %q = or i128 %moved, %low
  ret i128 %q
}}
define internal i128 @{1}(i128 %a, i128 %b) {0} {{
  %q = call i128 @assay.quotient(i128 %a, i128 %b)
  ret i128 %q
}}
define internal i128 @{2}(i128 %a, i128 %b) {0} {{
  %q = call i128 @assay.quotient(i128 %a, i128 %b)
  %whole = mul i128 %q, %b
  %r = sub i128 %a, %whole
  ret i128 %r
}}
define internal i128 @assay.signed(i128 %x, i128 %sign) alwaysinline {{
  %negative = icmp slt i128 %sign, 0
  %negated = sub i128 0, %x
  %y = select i1 %negative, i128 %negated, i128 %x
  ret i128 %y
}}
define internal i128 @assay_sdiv128(i128 %a, i128 %b) alwaysinline {{
  %x = call i128 @assay.signed(i128 %a, i128 %a)
  %y = call i128 @assay.signed(i128 %b, i128 %b)
  %q = call i128 @{1}(i128 %x, i128 %y)
  %sign = xor i128 %a, %b
  %result = call i128 @assay.signed(i128 %q, i128 %sign)
  ret i128 %result
}}
define internal i128 @assay_srem128(i128 %a, i128 %b) alwaysinline {{
  %x = call i128 @assay.signed(i128 %a, i128 %a)
  %y = call i128 @assay.signed(i128 %b, i128 %b)
  %r = call i128 @{2}(i128 %x, i128 %y)
  %result = call i128 @assay.signed(i128 %r, i128 %a)
  ret i128 %result
}}
)",
                     inlining, kWideQuotient, kWideRemainder);
}

// "%r = udiv exact i64 %a, 7, !note !1". Empty if the line is to stay.
std::string division_as_call(std::string_view line, bool keeps_divisions) {
  std::vector<std::string_view> words = split(trim(line), ' ');
  std::erase(words, "exact");
  if (words.size() < 6) return "";
  const std::string_view operation = words[2], type = words[3];
  if (operation != "udiv" && operation != "urem" && operation != "sdiv" && operation != "srem")
    return "";
  const std::string operands =
      fmt::format("({0} {1} {0} {2})", type, words[4], split(words[5], ',').front());
  if (type == "i128")
    return fmt::format("  {} = call i128 @assay_{}128{}", words[0], operation, operands);
  const char kind = type == "i64" ? 'l' : type == "i32" ? 'r' : type == "i16" ? 'h' : '\0';
  if (!keeps_divisions || kind == 0 || !words[4].ends_with(',')) return "";
  return fmt::format(R"(  {0} = call {1} asm "{2}.{3}{4} $0, $1, $2;", "={5},{5},{5}"{6})",
                     words[0], type, operation.substr(1), operation[0], type.substr(1), kind,
                     operands);
}

// Only where the length is no constant: "call void @llvm.memcpy.p0.p0.i64(..., i64 %n, i1 false)".
std::string copy_as_call(std::string_view line) {
  const bool is_fill = has(line, "call void @llvm.memset.");
  if (!is_fill && !has(line, "call void @llvm.memcpy.p") && !has(line, "call void @llvm.memmove."))
    return "";
  const std::size_t last = line.rfind(", i1 ");
  if (!has(line.substr(0, last).substr(line.rfind(',', last - 1)), "%")) return "";
  return replace_all(line, name_in(line), is_fill ? "assay_fill" : "assay_move");
}

// "%a = alloca T, i64 %n, align 16", which llc cannot do. The array stays on the heap for good.
std::string variable_array_as_call(std::string_view line) {
  const std::size_t type = line.find(" = alloca "), count = line.rfind(", i64 %");
  if (type == std::string_view::npos || count == std::string_view::npos) return "";
  return fmt::format(R"(  %end.{0} = getelementptr {1}, {1}* null, {2}
  %bytes.{0} = ptrtoint {1}* %end.{0} to i64
  %array.{0} = call i8* @assay_malloc(i64 %bytes.{0})
  %{0} = bitcast i8* %array.{0} to {1}*)",
                     trim(line.substr(0, type)).substr(1),
                     line.substr(type + 10, count - type - 10),
                     split(line.substr(count + 2), ',').front());
}

std::string without_stack_marks(std::string_view line) {
  if (line.starts_with("  ") && has(line, "@llvm.stackrestore")) return " ";
  if (!line.starts_with("  ") || !has(line, "@llvm.stacksave")) return "";
  return fmt::format("{}= inttoptr i64 0 to i8*", split(line, '=').front());
}

}  // namespace

std::string retargeted(std::string_view ir, const std::vector<std::string>& kernels) {
  std::string text =
      "target datalayout = \"e-i64:64-i128:128-v16:16-v32:32-n16:32:64\"\n"
      "target triple = \"nvptx64-nvidia-cuda\"\n";
  std::string constructors;
  for (const std::string_view line : split(ir, '\n')) {
    const bool is_function = line.starts_with("define ") || line.starts_with("declare ");
    const std::string name = is_function ? name_in(line) : "";
    if (line.starts_with("target ") || line.starts_with("module asm") ||
        name == "assay_construct" || name == "assay_exit")
      continue;
    if (line.starts_with("  ") && has(line, " asm ") && !has(line, " \"\", \""))
      throw CannotRun("it has inline assembly for the host");
    if (line.starts_with("@llvm.global_ctors ")) {
      constructors = constructor_calls(line);
    } else if (line.starts_with("@_ZTVN10__cxxabiv1")) {
      // Only dynamic_cast reads these tables, and it is a missing function.
      text += replace_all(line, " = external ", " = internal ") + " zeroinitializer";
    } else if (line.starts_with("attributes ")) {
      text += without_host_attributes(std::string(line));
    } else if (std::ranges::count(kernels, name) != 0) {
      text += replace_all(line, " void @", " ptx_kernel void @");
    } else {
      text += line.starts_with('@') ? replace_all(line, " thread_local ", " ") : line;
    }
    text += '\n';
  }
  return text + "define void @assay_construct() {\n" + constructors + R"(  ret void
}
define void @assay_exit() noreturn {
  call void asm sideeffect "exit;", "~{memory}"()
  unreachable
}
)";
}

std::string with_stubs(std::string_view ir) {
  std::string text;
  for (const std::string_view line : split(ir, '\n')) {
    if (!line.starts_with("declare ") || name_in(line).starts_with("llvm.")) {
      (text += line) += '\n';
      continue;
    }
    std::string signature(line.substr(7, line.rfind(')') - 6));
    for (const char* word : {" extern_weak ", " dso_local ", " hidden "})
      signature = replace_all(signature, word, " ");
    text += fmt::format(R"(define internal{} alwaysinline {{
  call void asm sideeffect "{}{}", ""()
  call void @assay_give_up()
  unreachable
}}
)",
                        signature, kStubMark, replace_all(name_in(line), "\"", ""));
  }
  return text;
}

std::vector<std::string> stubs_in_ptx(std::string_view ptx) {
  std::set<std::string> names;
  for (const std::string_view line : split(ptx, '\n')) {
    if (!trim(line).starts_with(kStubMark)) continue;
    const std::string name = demangle(std::string(trim(line).substr(kStubMark.size())));
    const auto is_in_name = [&](const char* part) { return has(name, part); };
    if (std::ranges::none_of(std::array{"throw", "__cxa_", "abort", "assert", "terminate", "exit"},
                             is_in_name))
      names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::string with_wrapping_rotates(std::string_view ptx) {
  std::string text, count;
  std::string_view previous;
  for (const std::string_view line : split(ptx, '\n')) {
    const bool starts_rotate = trim(previous) == ".reg .u32 %amt2;" && trim(line).starts_with("sh");
    if (starts_rotate) {
      count = line.substr(line.rfind(' '));
      text += fmt::format("\tand.b32 \t%amt2,{}, 63;\n", count.substr(0, count.size() - 1));
    }
    const bool uses_count = starts_rotate || (!count.empty() && has(line, "%amt2, 64,"));
    (text += uses_count ? replace_all(line, count, " %amt2;") : line) += '\n';
    if (!starts_rotate) count.clear();
    previous = line;
  }
  return text;
}

std::string with_library_calls(std::string_view ir, bool keeps_divisions) {
  std::string text;
  for (const std::string_view line : split(ir, '\n')) {
    const std::string call = division_as_call(line, keeps_divisions) + copy_as_call(line) +
                             variable_array_as_call(line) + without_stack_marks(line);
    (text += call.empty() ? line : call) += '\n';
  }
  return text + wide_divisions(keeps_divisions ? "noinline" : "alwaysinline");
}

std::string undefined_variable(std::string_view ir) {
  for (const std::string_view line : split(ir, '\n')) {
    if (line.starts_with('@') && has(line, " = extern")) return demangle(name_in(line));
  }
  return "";
}

}  // namespace assay::llvm_text
