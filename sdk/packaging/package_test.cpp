#include <filesystem>

#include "harness/base/process.h"
#include "harness/e2e/matchers.h"

namespace assay::e2e {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Package : public testing::Test {
 protected:
  // Makes the package, and gives its path.
  std::string pack(const std::string& generator, const std::string& extension) const {
    const std::string config = ASSAY_BINARY_DIR "/CPackConfig.cmake";
    EXPECT_THAT(scratch.execute({ASSAY_CPACK, "--config", config, "-G", generator, "-B", "packed"}),
                Exits(0));
    for (const fs::path& file : fs::directory_iterator(scratch.path() / "packed")) {
      if (file.extension() == extension) return file;
    }
    return "no package";
  }

  // Builds and tests a copy of examples/cmake; then plants a fault, which its check must find.
  void try_downstream_project(const Words& definitions, int tests) const {
    fs::copy(ASSAY_SOURCE_DIR "/examples/cmake", scratch.path() / "my project",
             fs::copy_options::recursive);
    Words configure = {ASSAY_CMAKE, "-S", "my project", "-B", "my build"};
    configure.insert(configure.end(), definitions.begin(), definitions.end());
    ASSERT_THAT(scratch.execute(configure), Exits(0));
    ASSERT_THAT(scratch.execute({ASSAY_CMAKE, "--build", "my build"}), Exits(0));
    Words ctest = {ASSAY_CTEST, "--test-dir", "my build", "--output-on-failure"};
    EXPECT_THAT(scratch.execute(ctest), Exits(0, "0 tests failed out of " + std::to_string(tests)));

    ASSERT_THAT(scratch.execute({ASSAY_CMAKE, "my build", "-DFIRST_SUM=1"}), Exits(0));
    ctest.insert(ctest.end(), {"-L", "assay"});
    EXPECT_THAT(scratch.execute(ctest), Exits(8, "[mismatch]"));
  }

  // Building it all again would take minutes, so the build is only planned.
  Result plan_parent_project(const std::string& nvcc) const {
    scratch.write("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.22)\nproject(parent CXX)\n"
                  "add_subdirectory([[" ASSAY_SOURCE_DIR "]] assay)\n");
    return scratch.execute({ASSAY_CMAKE, "-S", ".", "-B", "build", "-DASSAY_NVCC=" + nvcc,
                            "-DASSAY_CUDA_INTERFACES=OFF", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"});
  }

  std::string nvcc_script(const std::string& body) const {
    scratch.write("nvcc", "#!/bin/sh\n" + body + "\n");
    fs::permissions(scratch.path() / "nvcc", fs::perms::owner_exec, fs::perm_options::add);
    return scratch.path() / "nvcc";
  }

  Scratch scratch;
};

TEST_F(Package, ADebServesADownstreamProject) {
  if (find_program("dpkg-shlibdeps").empty()) GTEST_SKIP() << "dpkg-dev is not installed";
  const std::string deb = pack("DEB", ".deb");
  EXPECT_THAT(scratch.execute({"dpkg-deb", "--field", deb, "Depends"}).out,
              AllOf(HasSubstr("libssl3"), HasSubstr("libz3"), Not(HasSubstr("cuda"))));
  ASSERT_THAT(scratch.execute({"dpkg-deb", "--extract", deb, "root"}), Exits(0));
  try_downstream_project({"-DCMAKE_PREFIX_PATH=" + (scratch.path() / "root/usr").string(),
                          "-DCMAKE_CUDA_COMPILER=" + std::string(ASSAY_NVCC)},
                         4);
}

TEST_F(Package, ATarballRunsItsOwnSuiteFromAnyPlace) {
  const fs::path home = scratch.path() / "m\xc3\xbcller's tools";
  fs::create_directory(home);
  ASSERT_THAT(
      scratch.execute({"tar", "-xzf", pack("TGZ", ".gz"), "-C", home, "--strip-components=1"}),
      Exits(0));
  fs::create_symlink(home / "bin/assay", scratch.path() / "linked");
  const Result result =
      scratch.execute({scratch.path() / "linked", "check", "--filter", "scan/plain", "--cc", "90",
                       "--depth", "quick", "--json", "-"});
  EXPECT_THAT(result, Exits(0, "PASS"));
  EXPECT_THAT(result.out, AllOf(HasSubstr("tools/share/assay/kernels/scan/plain.cu"),
                                Not(HasSubstr(ASSAY_SOURCE_DIR "/kernels"))));
  EXPECT_THAT(scratch.execute({scratch.path() / "linked", "vectors", "check",
                               home / "share/assay/vectors/edge/blake2s.json"}),
              Exits(0));
  // This takes the solver, and the sources of the references.
  EXPECT_THAT(
      scratch.execute({scratch.path() / "linked", "prove", "--filter", "scan/plain", "--cc", "90",
                       "--only", "batch=1", "--only", "length=4", "--backend", "emulator"}),
      Exits(0, "Proved for every input"));
  for (const char* file : {"share/man/man1/assay.1", "share/bash-completion/completions/assay",
                           "share/doc/assay/docs/ci.md", "include/assay/contract.h"}) {
    EXPECT_TRUE(fs::exists(home / file)) << file;
  }
}

// The program takes minutes to build, so the project is given this one.
TEST_F(Package, AGitUrlServesADownstreamProject) {
  const auto git = [&](Words words) {
    words.insert(words.begin(), {"git", "--git-dir=assay.git", "--work-tree", ASSAY_SOURCE_DIR,
                                 "-c", "user.name=test", "-c", "user.email=test@example.org", "-c",
                                 "commit.gpgsign=false"});
    return scratch.execute(words);
  };
  ASSERT_THAT(scratch.execute({"git", "init", "--bare", "--initial-branch=main", "assay.git"}),
              Exits(0));
  ASSERT_THAT(git({"add", "--all"}), Exits(0));
  ASSERT_THAT(git({"commit", "--message=A snapshot"}), Exits(0));
  try_downstream_project(
      {"-DASSAY_GIT_URL=file://" + (scratch.path() / "assay.git").string(),
       "-DASSAY_PROGRAM=" + program_path().string(), "-DASSAY_CUDA_INTERFACES=OFF"},
      3);
}

TEST_F(Package, WithNoToolkitAParentProjectGetsTheProgramButNoWorker) {
  ASSERT_THAT(plan_parent_project("OFF"), Exits(0, "No CUDA toolkit"));
  EXPECT_THAT(scratch.read("build/compile_commands.json"),
              AllOf(HasSubstr("harness/cli/vectors.cpp"), Not(HasSubstr("harness/worker/")),
                    Not(HasSubstr("_test.cpp")), Not(HasSubstr("cuda/include"))));
}

TEST_F(Package, AScriptInFrontOfNvccStillGivesAWorker) {
  ASSERT_THAT(plan_parent_project(nvcc_script("exec '" ASSAY_NVCC "' \"$@\"")), Exits(0));
  EXPECT_THAT(scratch.read("build/compile_commands.json"), HasSubstr("harness/worker/"));
}

TEST_F(Package, AnNvccWithNoHeadersStopsTheBuild) {
  if (fs::exists("/usr/include/cuda_runtime_api.h")) GTEST_SKIP() << "the system has the headers";
  EXPECT_THAT(plan_parent_project(nvcc_script("true")), Exits(1, "ASSAY_NVCC=OFF"));
}

TEST_F(Package, TheManPageHasEveryCommandAndNoWarning) {
  if (find_program("groff").empty()) GTEST_SKIP() << "groff is not installed";
  scratch.write("assay.1", scratch.assay({"manual"}).out);
  const Result page = scratch.execute({"groff", "-man", "-ww", "-Tascii", "-P-cbou", "assay.1"});
  EXPECT_EQ(page.err, "");
  EXPECT_THAT(page.out,
              AllOf(HasSubstr("assay vectors generate"), HasSubstr("--known-failures FILE"),
                    HasSubstr("assay merge report.json --html report.html")));
}

TEST_F(Package, BashCompletesCommandsOptionsAndChoices) {
  scratch.write(
      "complete",
      scratch.assay({"completion", "bash"}).out +
          R"(COMP_WORDS=(assay "$@") COMP_CWORD=$#; _assay; printf %s "${COMPREPLY[*]}")");
  const auto offered = [&](Words words) {
    words.insert(words.begin(), {"bash", "complete"});
    return scratch.execute(words).out;
  };
  EXPECT_EQ(offered({"mer"}), "merge");
  EXPECT_EQ(offered({"vectors", "gen"}), "generate");
  EXPECT_EQ(offered({"merge", "a.json", "--j"}), "--json --junit");
  EXPECT_EQ(offered({"check", "--backend", "e"}), "emulator");
  EXPECT_EQ(offered({"merge", "--json", ""}), "");  // which leaves it to the names of files
}

}  // namespace
}  // namespace assay::e2e
