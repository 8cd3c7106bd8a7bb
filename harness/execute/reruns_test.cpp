#include "harness/e2e/matchers.h"
#include "harness/execute/output_differences.h"

namespace assay::e2e {
namespace {

using namespace std::string_view_literals;

Result save_results(const Scratch& folder, const std::string& way, const std::string& words) {
  folder.write("log", "7\n");
  return folder.run(
      {ASSAY_SOURCE_DIR "/harness/execute/testdata/saved_results.cu", "--", way, words});
}

std::ptrdiff_t entries_in(const Scratch& folder) {
  const std::filesystem::recursive_directory_iterator entries(folder.path());
  return std::count_if(begin(entries), end(entries),
                       [](const auto& entry) { return entry.path().extension() != ".json"; });
}

TEST(Reruns, UndefinedBytesInAnyOutputAreFoundAndTimesAreNot) {
  for (const char* way : {"fwrite", "pwrite", "mmap", "rename", "append", "folder", "in-place",
                          "shell", "stderr", "managed"}) {
    EXPECT_THAT(save_results(Scratch(), way, "32"), FailsWith(Kind::undefined_value)) << way;
    EXPECT_THAT(save_results(Scratch(), way, "16"), PassesCleanly()) << way;
  }
}

TEST(Reruns, LeaveTheFilesAsTheFirstRunLeftThem) {
  const Scratch folder;
  for (const auto& [way, log] : {std::pair("append", "7\n-1515870811\n"),
                                 {"in-place", "-1515870804\n"},
                                 {"shell", "7\n-1515870811\ndone\n"}}) {
    save_results(folder, way, "32");
    EXPECT_EQ(folder.read("log"), log);
  }
  save_results(folder, "rename", "32");
  EXPECT_EQ(folder.read("results").back(), '\xa5');
  save_results(folder, "folder", "32");
  EXPECT_EQ(entries_in(folder), 4);  // log, results, and a folder with one file
}

TEST(Reruns, OneSettlesAProgramThatPrintsTimings) {
  const Scratch folder;
  const auto run = [&](std::vector<std::string> arguments) {
    folder.write("runs", "");
    arguments.insert(arguments.begin(),
                     {ASSAY_SOURCE_DIR "/harness/execute/testdata/timings.cu", "--"});
    return folder.run(arguments);
  };
  EXPECT_THAT(run({"15"}), PassesCleanly());
  EXPECT_EQ(folder.read("runs"), "++++");  // as many again for the -G build
  EXPECT_THAT(run({"16"}), FailsWith(Kind::undefined_value));
  EXPECT_THAT(run({"15", "compare the threads' clocks"}), PassesCleanly());
}

TEST(SteadyDifferences, AreThoseThatFollowThePoison) {
  EXPECT_NE(steady_differences({"a b", "a b"}, {"b a", "b a"}), 0U);
  EXPECT_NE(steady_differences({"1 ms: 165", "2 ms: 165"}, {"3 ms: 0", "1 ms: 0"}), 0U);
  EXPECT_EQ(steady_differences({"1 ms: 9", "2 ms: 9"}, {"3 ms: 9", "3 ms: 9", "2 ms: 9"}), 0U);
  EXPECT_NE(steady_differences({"9\0\xa5"sv, "10\0\xa5"sv}, {"8\0\0"sv, "11\0\0"sv}), 0U);
  EXPECT_EQ(steady_differences({"9\0\1"sv, "10\0\1"sv}, {"8\0\1"sv, "11\0\1"sv}), 0U);
}

}  // namespace
}  // namespace assay::e2e
