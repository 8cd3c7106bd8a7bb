// Copies 32 words to the host, of which a kernel wrote 16, and prints the nth beside its timings.
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <future>
#include <thread>

__global__ void number(int* words) { words[threadIdx.x] = static_cast<int>(threadIdx.x); }

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  // A raw system call reaches the real file in every run.
  const auto runs = static_cast<int>(syscall(SYS_openat, AT_FDCWD, "runs", O_WRONLY | O_APPEND));
  if (write(runs, "+", 1) != 1) return 1;

  int *words = nullptr, copied[32];
  cudaMalloc(&words, sizeof copied);
  number<<<1, 16>>>(words);
  const auto nap = [](void*) { std::this_thread::sleep_for(5ms); };
  cudaLaunchHostFunc(nullptr, nap, nullptr);
  cudaMemcpy(copied, words, sizeof copied, cudaMemcpyDeviceToHost);
  cudaFree(words);
  // Times from an earlier run would come before the other thread's.
  if (argc > 2) {
    const auto between = std::async(std::launch::async, std::chrono::steady_clock::now).get();
    if (std::chrono::steady_clock::now() < between) return 1;
  }

  timeval day{};
  gettimeofday(&day, nullptr);
  std::printf("%ld %ld %ld %ld: %d\n", std::chrono::steady_clock::now().time_since_epoch().count(),
              day.tv_usec, std::clock(), std::time(nullptr), copied[std::atoi(argv[1])]);
}
