#include "harness/solve/solve.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "harness/base/files.h"
#include "harness/base/process.h"

namespace assay::solve {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// The solver is found beside the running program, so a copy of this one asks for it elsewhere.
TEST(MissingSolver, SaysWhatToInstall) {
  if (std::getenv("ASSAY_TEST_IS_COPY") != nullptr) return require_solver();
  const fs::path top = fs::path(testing::TempDir()) / ("solve_test." + std::to_string(getpid()));
  const fs::path folder = top / "lib/bin";
  fs::create_directories(folder);
  fs::copy_file("/proc/self/exe", folder / "test");
  const auto said = [&] {
    return run_process({.words = {folder / "test"}, .environment = {"ASSAY_TEST_IS_COPY=1"}})
        .output;
  };
  const auto plant = [&](const std::string& script) {
    write_file(folder / "assay-solver", "#!/bin/sh\n" + script);
    fs::permissions(folder / "assay-solver", fs::perms::owner_all);
  };
  EXPECT_THAT(said(), HasSubstr("install libz3-dev"));
  plant("echo 'libz3.so.4: cannot open shared object file' >&2; exit 127");
  EXPECT_THAT(said(), HasSubstr("install libz3-4"));
  plant("exit 0");
  EXPECT_THAT(said(), HasSubstr("[  PASSED  ] 1 test"));
  fs::remove_all(top);
}

}  // namespace
}  // namespace assay::solve
