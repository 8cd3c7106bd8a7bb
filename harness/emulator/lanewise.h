#pragma once

#include <bit>
#include <tuple>
#include <type_traits>
#include <utility>

#include "harness/emulator/op.h"

// Turns a function of one lane's values into a kernel over 32 lanes.
namespace assay::emulator {

// As a function's last parameter, this receives the mode that was given to Decoder::compute().
struct Mode {
  u32 value;
};

// A 64-bit value as a register holds it, which spares joining the halves and splitting them again.
struct Halves {
  u32 low, high;
};

// The widest that this processor has, or a narrower one named by ASSAY_VECTOR_UNIT.
VectorUnit vector_unit();

#if defined(__x86_64__)
#define ASSAY_AVX2 gnu::target("avx2,fma,bmi,bmi2,popcnt")
#define ASSAY_AVX512 gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma,bmi,bmi2,popcnt")
#else
#define ASSAY_AVX2
#define ASSAY_AVX512
#endif

// Copies of an always-inlined function, compiled for each vector unit.
template <auto Body>
struct Clones;

template <class Result, class... Args, Result (*Body)(Args...)>
struct Clones<Body> {
  static Result baseline(Args... args) { return Body(args...); }
  [[ASSAY_AVX2]] static Result avx2(Args... args) { return Body(args...); }
  [[ASSAY_AVX512]] static Result avx512(Args... args) { return Body(args...); }

  static auto up_to_avx2() { return vector_unit() == VectorUnit::baseline ? &baseline : &avx2; }
  static auto best() { return vector_unit() == VectorUnit::avx512 ? &avx512 : up_to_avx2(); }
};

template <VectorUnit Unit>
using UnitTag = std::integral_constant<VectorUnit, Unit>;

// Clones::best() of a template. Given a UnitTag, the lambda returns the body for that unit.
template <class BodyFor>
auto best_clone(BodyFor /*lambda*/) {
  using enum VectorUnit;
  if (vector_unit() == avx512) return &Clones<BodyFor{}(UnitTag<avx512>{})>::avx512;
  using Narrow = Clones<BodyFor{}(UnitTag<avx2>{})>;
  return Narrow::up_to_avx2();
}

template <class T>
inline constexpr unsigned kBitsOf = std::is_same_v<T, bool> ? 1 : 8 * sizeof(T);

template <class T>
[[gnu::always_inline]] inline T read_lane(const Row* rows, unsigned lane, u32 mode) {
  if constexpr (std::is_same_v<T, Mode>) {
    return Mode{mode};
  } else if constexpr (std::is_same_v<T, Halves>) {
    return {rows[0][lane], rows[1][lane]};
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(rows[0][lane] | u64{rows[1][lane]} << 32);
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(rows[0][lane]);
  } else {
    return static_cast<T>(rows[0][lane]);
  }
}

template <auto F>
struct Lanewise;

template <class R, class... Args, bool NoExcept, R (*F)(Args...) noexcept(NoExcept)>
struct Lanewise<F> {
  using Result = R;
  static constexpr std::array<unsigned, sizeof...(Args)> kInputBits = {
      (std::is_same_v<Args, Mode> ? 0 : kBitsOf<Args>)...};

  [[gnu::always_inline]] static const Step* run(Row* rows, const Step* step, LaneMask* tainted,
                                                LaneMask live, Warp* warp) {
    LaneMask undefined = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < sizeof...(Args); ++i) {
      if (kInputBits[i] != 0) undefined |= tainted[step->in[i]];
    }
    if ((undefined & live) != 0) [[unlikely]] {
      return step;
    }
    tainted[step->out] = 0;
    apply(rows, *step, std::index_sequence_for<Args...>{});
    return step[1].kernel(rows, step + 1, tainted, live, warp);
  }

 private:
  template <std::size_t... I>
  [[gnu::always_inline]] static void apply(Row* rows, const Step& step, std::index_sequence<I...>) {
    const std::array<const Row*, sizeof...(Args)> in = {(rows + step.in[I % 4])...};
    const u32 mode = step.mode;
    Row* out = rows + step.out;
    // A lane reads and writes its own column alone, even if the output is also an input.
#if defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const R result = F(read_lane<Args>(in[I], lane, mode)...);
      if constexpr (std::is_same_v<R, Halves>) {
        out[0][lane] = result.low;
        out[1][lane] = result.high;
      } else if constexpr (sizeof(R) == 8) {
        out[0][lane] = static_cast<u32>(std::bit_cast<u64>(result));
        out[1][lane] = static_cast<u32>(std::bit_cast<u64>(result) >> 32);
      } else if constexpr (sizeof(R) == 4) {
        out[0][lane] = std::bit_cast<u32>(result);
      } else {
        out[0][lane] = static_cast<u32>(s64{result});
      }
    }
  }
};

// A kernel, with what the decoder must know of its types.
struct Computation {
  Step::Kernel kernel = nullptr;
  std::span<const unsigned> input_bits;  // 0 for a Mode
  unsigned result_bits = 0;
  bool signed_result = false;
};

template <auto F>
Computation computation_of(Step::Kernel kernel) {
  using Result = typename Lanewise<F>::Result;
  return {kernel, Lanewise<F>::kInputBits, kBitsOf<Result>,
          std::is_integral_v<Result> && std::is_signed_v<Result>};
}

// F takes up to four of bool, the integers, Halves, float and double, then perhaps a Mode, and
// returns one. It also runs on the garbage in idle lanes, so no input may make it trap or loop for
// long.
template <auto F>
Computation lanewise() {
  return computation_of<F>(&Lanewise<F>::run);
}

// The same, compiled for every vector unit: for what hash kernels spend their time on.
template <auto F>
Computation vectorised() {
  return computation_of<F>(Clones<&Lanewise<F>::run>::best());
}

}  // namespace assay::emulator
