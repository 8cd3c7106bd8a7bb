#include "harness/compile/cache.h"

#include <gmock/gmock.h>

#include <thread>

#include "harness/base/files.h"
#include "harness/compile/compiler.h"
#include "harness/compile/digest.h"
#include "harness/compile/preprocessed.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

TEST(Cache, TakesADamagedEntryForAMissAndHealsIt) {
  const ScratchFolder folder(::testing::TempDir());
  Cache cache(folder.path(), 1 << 20);
  const std::string key = digest_of("key");
  cache.store(key, "value");
  ASSERT_EQ(cache.find(key), "value");
  const fs::path entry = folder.path() / "entries-2" / key;
  for (const std::string& damaged : {read_file(entry) + "x", std::string()}) {
    write_file(entry, damaged);
    EXPECT_EQ(cache.find(key), std::nullopt);
    EXPECT_EQ(cache.find_or_make(key, [] { return "value"; }), "value");
    EXPECT_EQ(cache.find(key), "value");
  }
}

TEST(Cache, DropsTheLeastLatelyUsedPastItsLimit) {
  const ScratchFolder folder(::testing::TempDir());
  const std::string old_key = digest_of("old"), new_key = digest_of("new");
  {
    Cache cache(folder.path(), 1500);
    for (const std::string& key : {old_key, new_key}) cache.store(key, std::string(1000, 'x'));
    fs::last_write_time(folder.path() / "entries-2" / old_key,
                        fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  const Cache cache(folder.path(), 1500);
  EXPECT_FALSE(cache.find(old_key));
  EXPECT_TRUE(cache.find(new_key));
}

TEST(Cache, WorksWhereItsFolderCannotBeMade) {
  Cache cache("/dev/null/cache", 1 << 20);
  EXPECT_EQ(cache.find_or_make(digest_of("key"), [] { return "value"; }), "value");
}

TEST(Preprocessed, NoticesEveryChangeThatAltersTheText) {
  const ScratchFolder folder(::testing::TempDir());
  const fs::path& root = folder.path();
  for (const char* name : {"first", "second"}) fs::create_directories(root / name / "sub");
  for (const char* name : {"edited", "shadowed"}) {
    folder.write(std::string(name) + ".c",
                 "#include \"sub/" + std::string(name) + ".h\"\nint flag = FLAG;\n");
    folder.write("second/sub/" + std::string(name) + ".h", "int value = 1;\n");
  }
  folder.write("optional.c", "#if __has_include(\"maybe.h\")\nint value = 2;\n#endif\n");
  // Only files that have settled are trusted without running the preprocessor.
  std::this_thread::sleep_for(std::chrono::milliseconds(3100));

  Cache cache(root / "cache", 1 << 20);
  Semaphore slots(1);
  const Compiler compiler({.root = "/no/toolkit"}, cache, slots);
  const auto digest = [&](const char* source, const std::string& flag = "-DFLAG=1") {
    return Preprocessed(compiler, {"gcc", "-E", flag, "-I" + (root / "first").string(),
                                   "-I" + (root / "second").string(), root / source})
        .digest();
  };
  for (const auto& [source, changed] : {std::pair("edited.c", "second/sub/edited.h"),
                                        {"shadowed.c", "first/sub/shadowed.h"},
                                        {"optional.c", "maybe.h"}}) {
    const std::string before = digest(source);
    ASSERT_EQ(digest(source), before);
    folder.write(changed, "int value = 2;\n");
    EXPECT_NE(digest(source), before) << source;
  }
  EXPECT_NE(digest("edited.c", "-DFLAG=2"), digest("edited.c"));
}

TEST(Compiler, RunsAStepAgainForAnotherToolkitOrInput) {
  const ScratchFolder folder(::testing::TempDir());
  Cache cache(folder.path(), 1 << 20);
  Semaphore slots(1);
  const auto scratch_folder_used = [&](const char* toolkit, const char* input) {
    return Compiler({.identity = toolkit}, cache, slots).run({"pwd"}, {{"a", input}}, {"-"})["-"];
  };
  const std::string first = scratch_folder_used("13.0", "x");
  EXPECT_EQ(scratch_folder_used("13.0", "x"), first);
  EXPECT_NE(scratch_folder_used("13.1", "x"), first);
  EXPECT_NE(scratch_folder_used("13.0", "y"), first);
}

// Capabilities share a run only if their host libraries are the same bytes.
TEST(Compiler, LeavesItsScratchFolderOutOfDebugInformation) {
  const ScratchFolder folder(::testing::TempDir());
  Cache cache(folder.path(), 1 << 20);
  Semaphore slots(1);
  const auto object_of = [&](const char* source) {
    return Compiler({}, cache, slots)
        .run({"g++", "-g1", "-c", "a.cpp"}, {{"a.cpp", source}}, {"a.o"})["a.o"];
  };
  const std::string first = object_of("int f() { return 1; }");
  EXPECT_EQ(object_of("int f() { return 1; }  // run again"), first);
  EXPECT_NE(object_of("int f() { return 2; }"), first);
}

}  // namespace
}  // namespace assay
