// Four lanes a hash, with the ChaCha and Salsa mixes side by side on two streams.
#include "../common/streams.cuh"
#include "../fastkdf/word_ring.cuh"
#include "../romix/four_lanes.cuh"
#include "neoscrypt.cuh"

using namespace kernels;

// A stream that leaves the default stream for one mix.
class Branch {
 public:
  template <class Cipher>
  void queue(const romix::Batch& batch, romix::OneAllocation scratchpad) {
    forked_.record(nullptr);
    forked_.hold_back(stream_);
    romix::Schedule schedule;
    schedule.stream = stream_;
    romix::queue<romix::FourLanes<Cipher, neoscrypt::kRounds, neoscrypt::kR>>(batch, scratchpad,
                                                                              schedule);
    finished_.record(stream_);
  }

  void rejoin() const { finished_.hold_back(nullptr); }

 private:
  Stream stream_;
  Event forked_;
  Event finished_;
};

struct Pipeline {
  using Kdf = fastkdf::FastKdf<fastkdf::WordRing>;
  static constexpr int kScratchpads = 2;

  static void mix(const neoscrypt::Work& work) {
    Branch chacha;
    Branch salsa;
    chacha.queue<romix::ChaCha>(work.chacha_batch(), work.scratchpad(0));
    salsa.queue<romix::Salsa>(work.salsa_batch(), work.scratchpad(1));
    chacha.rejoin();
    salsa.rejoin();
  }
};

extern "C" void assay_neoscrypt(uint8_t* out, const uint8_t* in, size_t count) {
  static Scratch scratch;
  neoscrypt::hash_headers<Pipeline>(scratch, DigestArray{out}, HeaderArray{in}, count);
}
