#include "lyra2.h"

#include <algorithm>
#include <bit>

#include "require.h"

namespace assay::reference {
namespace {

constexpr std::size_t kCellWords = 12;
using Cell = std::array<std::uint64_t, kCellWords>;

Cell add_cells(Cell a, const Cell& b) {
  for (std::size_t i = 0; i < kCellWords; ++i) a[i] += b[i];
  return a;
}

Cell xor_cells(Cell a, const Cell& b) {
  for (std::size_t i = 0; i < kCellWords; ++i) a[i] ^= b[i];
  return a;
}

// Lyra2RE's first implementation advanced by 64 words where it meant 64 bytes.
std::uint64_t absorb_stride(Lyra2Variant variant) { return variant == Lyra2Variant::re ? 512 : 64; }

// The input is followed by six words of parameters and at least one byte of padding.
std::uint64_t absorbed_blocks(std::uint64_t input_length) { return (input_length + 48) / 64 + 1; }

class Sponge {
 public:
  explicit Sponge(Trace* trace) : trace_(for_rounds(trace)) {}

  const std::array<std::uint64_t, 16>& words() const { return s; }

  Cell rate() const {
    Cell cell;
    std::copy_n(s.begin(), kCellWords, cell.begin());
    return cell;
  }

  Cell rotated_rate() const {
    Cell cell = {s[kCellWords - 1]};
    std::copy_n(s.begin(), kCellWords - 1, cell.begin() + 1);
    return cell;
  }

  template <std::size_t N>
  void xor_in(const std::array<std::uint64_t, N>& words) {
    for (std::size_t i = 0; i < N; ++i) s[i] ^= words[i];
  }

  // BLAKE2b's round, with no message words.
  void round(std::string_view label, std::uint64_t number) {
    G(0, 4, 8, 12);
    G(1, 5, 9, 13);
    G(2, 6, 10, 14);
    G(3, 7, 11, 15);
    G(0, 5, 10, 15);
    G(1, 6, 11, 12);
    G(2, 7, 8, 13);
    G(3, 4, 9, 14);
    if (trace_ != nullptr) trace_->state(Trace::numbered(label, number), s);
  }

  void full() {
    for (unsigned i = 1; i <= 12; ++i) round("round", i);
  }

 private:
  [[gnu::always_inline]] void G(int a, int b, int c, int d) {
    s[a] += s[b];
    s[d] = std::rotr(s[d] ^ s[a], 32);
    s[c] += s[d];
    s[b] = std::rotr(s[b] ^ s[c], 24);
    s[a] += s[b];
    s[d] = std::rotr(s[d] ^ s[a], 16);
    s[c] += s[d];
    s[b] = std::rotr(s[b] ^ s[c], 63);
  }

  Trace* trace_;
  // Eight zeros, then BLAKE2b's IV.
  // clang-format off
  std::array<std::uint64_t, 16> s = {0, 0, 0, 0, 0, 0, 0, 0,
      0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
      0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
  // clang-format on
};

class Lyra2 {
 public:
  Lyra2(const Lyra2Parameters& parameters, Trace* trace)
      : p_(parameters),
        R(p_.rows),
        C(p_.cols),
        matrix_(R * C),
        sponge_(trace),
        trace_(for_rounds(trace)) {}

  const auto& state() const { return sponge_.words(); }

  // Step 1.
  void absorb(ByteView password, ByteView salt) {
    const std::uint64_t n = absorbed_blocks(password.size() + salt.size());
    const std::uint64_t stride = absorb_stride(p_.variant);
    Bytes P(password.begin(), password.end());
    append(P, salt);
    append(P, to_bytes(std::array<std::uint64_t, 6>{p_.out_length, password.size(), salt.size(),
                                                    p_.t, R, C}));
    P.push_back(0x80);
    P.resize(stride * n);
    P[64 * n - 1] ^= 0x01;
    for (std::uint64_t i = 0; i < n; ++i) {
      const Trace::Scope scope(trace_, "absorb", i + 1);
      sponge_.xor_in(load_array<std::uint64_t, 8>(&P[stride * i]));
      sponge_.full();
    }
  }

  // Step 2. A new row is written from its last column to its first.
  void setup() {
    setup_first_rows();
    std::uint64_t other = 0;
    std::uint64_t step = 1;
    std::uint64_t window = 2;
    std::int64_t gap = 1;
    for (std::uint64_t row = 2; row < R; ++row) {
      const Trace::Scope scope(trace_, "setup, row", row);
      for (std::uint64_t c = 0; c < C; ++c) {
        sponge_.xor_in(add_cells(M(row - 1, c), M(other, c)));
        sponge_.round("column", c);
        M(row, C - 1 - c) = xor_cells(M(row - 1, c), sponge_.rate());
        M(other, c) = xor_cells(M(other, c), sponge_.rotated_rate());
      }
      other = (other + step) % window;
      if (other == 0) {
        step = window + gap;
        window *= 2;
        gap = -gap;
      }
    }
  }

  // Step 3. Returns each value of `other`.
  std::vector<std::uint32_t> wander() {
    std::vector<std::uint32_t> others;
    std::uint64_t prev = R - 1;
    std::uint64_t row = 0;
    for (std::uint64_t pass = 1; pass <= p_.t; ++pass) {
      const Trace::Scope pass_scope(trace_, "wandering, pass", pass);
      const std::uint64_t step = pass % 2 == 1 ? R / 2 - 1 : -std::uint64_t{1};
      do {
        const Trace::Scope row_scope(trace_, "row", row);
        const std::uint64_t other = others.emplace_back(choose_row());
        for (std::uint64_t c = 0; c < C; ++c) {
          sponge_.xor_in(add_cells(M(prev, c), M(other, c)));
          sponge_.round("column", c);
          M(row, c) = xor_cells(M(row, c), sponge_.rate());
          M(other, c) = xor_cells(M(other, c), sponge_.rotated_rate());
        }
        prev = row;
        row = (row + step) % R;
      } while (row != 0);
    }
    return others;
  }

  // Step 4.
  Bytes squeeze(std::uint64_t last_other) {
    sponge_.xor_in(M(last_other, 0));
    Bytes output;
    for (std::uint64_t i = 1; output.size() < p_.out_length; ++i) {
      const Trace::Scope scope(trace_, "squeeze", i);
      sponge_.full();
      append(output, to_bytes(sponge_.rate()));
    }
    output.resize(p_.out_length);
    return output;
  }

 private:
  Cell& M(std::uint64_t row, std::uint64_t column) { return matrix_[row * C + column]; }

  void setup_first_rows() {
    for (std::uint64_t c = 0; c < C; ++c) {
      M(0, C - 1 - c) = sponge_.rate();
      sponge_.round("setup, row 0, column", c);
    }
    for (std::uint64_t c = 0; c < C; ++c) {
      sponge_.xor_in(M(0, c));
      sponge_.round("setup, row 1, column", c);
      M(1, C - 1 - c) = xor_cells(M(0, c), sponge_.rate());
    }
  }

  std::uint32_t choose_row() {
    const auto& s = sponge_.words();
    if (p_.variant != Lyra2Variant::rev3) return s[0] % R;
    instance_ = s[instance_ % 16];
    return s[instance_ % 16] % R;
  }

  Lyra2Parameters p_;
  std::uint64_t R;
  std::uint64_t C;
  std::vector<Cell> matrix_;
  Sponge sponge_;
  Trace* trace_;
  std::uint64_t instance_ = 0;
};

}  // namespace

void check_lyra2(const Lyra2Parameters& parameters, std::uint64_t input_length) {
  require_at_least("out_length", parameters.out_length, 1);
  require_at_least("t", parameters.t, 1);
  require_range("rows", parameters.rows, 4, 0xffffffff);
  require_range("cols", parameters.cols, 1, 0xffffffff);
  // The original stages its input inside the matrix.
  const std::uint64_t staged =
      absorb_stride(parameters.variant) * (absorbed_blocks(input_length) - 1) + 64;
  const std::uint64_t cells = (staged + sizeof(Cell) - 1) / sizeof(Cell);
  if (parameters.rows * parameters.cols < cells) {
    reject("rows * cols", parameters.rows * parameters.cols,
           "at least " + std::to_string(cells) + " for a password and salt of this length");
  }
}

Bytes lyra2(ByteView password, ByteView salt, const Lyra2Parameters& parameters, Trace* trace) {
  check_lyra2(parameters, password.size() + salt.size());
  Lyra2 hash(parameters, trace);
  hash.absorb(password, salt);
  if (trace != nullptr) trace->checkpoint("after_absorb", hash.state());
  hash.setup();
  if (trace != nullptr) trace->checkpoint("after_setup", hash.state());
  const std::vector<std::uint32_t> others = hash.wander();
  if (trace != nullptr) {
    trace->numbers("wandering_rows", others);
    trace->checkpoint("after_wandering", hash.state());
  }
  Bytes output = hash.squeeze(others.back());
  if (trace != nullptr) trace->checkpoint("output", output);
  return output;
}

}  // namespace assay::reference
