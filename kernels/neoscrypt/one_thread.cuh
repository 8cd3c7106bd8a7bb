// One thread a hash, with one mix after the other in the same scratchpad.
#pragma once

#include "../romix/one_thread.cuh"
#include "neoscrypt.cuh"

namespace kernels::neoscrypt {

template <class Ring>
struct OneThread {
  using Kdf = fastkdf::FastKdf<Ring>;
  static constexpr int kScratchpads = 1;

  template <class Cipher>
  using Team = romix::OneThread<romix::Core<Cipher, kRounds>, kR>;

  static void mix(const Work& work) {
    romix::queue<Team<romix::ChaCha>>(work.chacha_batch(), work.scratchpad(0));
    romix::queue<Team<romix::Salsa>>(work.salsa_batch(), work.scratchpad(0));
  }
};

}  // namespace kernels::neoscrypt
