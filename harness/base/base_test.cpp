#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "harness/base/bytes.h"
#include "harness/base/encoding.h"
#include "harness/base/error.h"
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/parallel.h"
#include "harness/base/process.h"
#include "harness/base/text.h"

namespace assay {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Words, SurviveQuotingForAShell) {
  for (const char* word : {"plain", "", "a b", "it's", "$(x) `y` \"z\"", "é\\"})
    EXPECT_THAT(split_words(shell_quote(word)), ElementsAre(word));
}

TEST(Text, CannotSteerATerminal) { EXPECT_EQ(printable("é\x1b[2J\xff"), "é\\x1b[2J\\xff"); }

TEST(Text, IsPrintableOnlyAsWholeShortestCharacters) {
  EXPECT_EQ(printable("\t\n€😀"), "\t\n€😀");
  EXPECT_EQ(printable("\xc0\xaf \xed\xa0\x80 \xc2\x9b \xe2\x82"),
            R"(\xc0\xaf \xed\xa0\x80 \xc2\x9b \xe2\x82)");
}

TEST(Text, IsNotReplacedTwice) { EXPECT_EQ(replace_all("a&&b", "&", "&amp;"), "a&amp;&amp;b"); }

TEST(Hex, NamesTheFirstWrongCharacter) {
  EXPECT_EQ(to_hex(from_hex("00aFf9")), "00aff9");
  EXPECT_EQ(to_hex(from_hex("")), "");
  EXPECT_THAT([] { from_hex("001g"); }, ThrowsMessage<UsageError>(HasSubstr("character 4")));
  EXPECT_THAT([] { from_hex("00g1"); }, ThrowsMessage<UsageError>(HasSubstr("character 3")));
  EXPECT_THAT([] { from_hex("001"); }, ThrowsMessage<UsageError>(HasSubstr("3 hex digits")));
}

TEST(Encodings, BecomeUtf8OrAreCalledDamaged) {
  using namespace std::string_literals;
  for (const std::string& bytes :
       {"\xff\xfez\0\x3d\xd8\0\xde"s, "\0z\0 \xd8\x3d\xde\0"s, "z\0\0\0\0\xf6\1\0"s}) {
    EXPECT_EQ(replace_all(to_utf8(bytes).text, " ", ""), "z😀");
    EXPECT_EQ(to_utf8(bytes).error, "");
    EXPECT_THAT(to_utf8(bytes + "z").error, HasSubstr("cut short"));
  }
  EXPECT_EQ(to_utf8("\xff\xfez\0\x3d\xd8"s).error, "the UTF-16 text is damaged or cut short");
  EXPECT_EQ(to_utf8("\xff\xfez\0\0\0y\0"s).text, "z\0y"s);
  EXPECT_EQ(to_utf8("caf\xe9").text, "caf\xe9");
}

TEST(JsonFiles, MayHaveComments) {
  EXPECT_EQ(parse_json("// why\n{\"a\": /* was 1 */ \"http://b\"}").dump(), R"({"a":"http://b"})");
}

TEST(Seconds, TakeAUnitAndMustBeAboveZero) {
  EXPECT_EQ(parse_seconds("0.5"), 0.5);
  EXPECT_EQ(parse_seconds("10m"), 600);
  for (const char* text : {"", "0", "-1", "nan", "inf", "3 days"})
    EXPECT_THROW(parse_seconds(text), UsageError) << text;
}

TEST(AtomicFile, LeavesTheOldContentsUntilItIsCommitted) {
  const std::filesystem::path path = ::testing::TempDir() + "atomic-" + std::to_string(getpid());
  write_file(path, "old");
  AtomicFile(path).write("new");
  EXPECT_EQ(read_file(path), "old");
  write_file(path, "new");
  EXPECT_EQ(read_file(path), "new");
  std::filesystem::remove(path);
}

TEST(StandardStreams, MayBeSockets) {
  const auto echo = [] {
    std::array<int, 2> ends{};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    dup2(ends[0], STDOUT_FILENO);
    dup2(ends[1], STDIN_FILENO);
    write_file("/dev/stdout", "through a socket");
    shutdown(STDOUT_FILENO, SHUT_WR);
    write_file("/dev/stderr", read_file("/dev/stdin"));
    _exit(0);
  };
  EXPECT_EXIT(echo(), ::testing::ExitedWithCode(0), "through a socket");
}

TEST(StandardStreams, AreNotOverwrittenByWhatIsPrintedNext) {
  const auto write_twice = [] {
    const Descriptor file = memory_file();
    dup2(file.get(), STDOUT_FILENO);
    write_file("/dev/stdout", "report, ");
    if (write(STDOUT_FILENO, "next", 4) == 4) write_file("/dev/stderr", contents_of(file));
    _exit(0);
  };
  EXPECT_EXIT(write_twice(), ::testing::ExitedWithCode(0), "report, next");
}

TEST(StandardStreams, ThatCannotBeWrittenAreAnError) {
  const auto open_output = [](bool is_closed) {
    dup2(open("/dev/null", O_RDONLY), STDOUT_FILENO);
    if (is_closed) close(STDOUT_FILENO);
    try {
      const AtomicFile file("/dev/stdout");
    } catch (const UsageError& error) {
      write_file("/dev/stderr", error.what());
    }
    _exit(0);
  };
  EXPECT_EXIT(open_output(false), ::testing::ExitedWithCode(0), "cannot write /dev/stdout");
  EXPECT_EXIT(open_output(true), ::testing::ExitedWithCode(0), "stdout: Bad file descriptor");
}

TEST(Process, GetsItsArgumentsWithNoShellAndTellsHowItEnded) {
  EXPECT_EQ(run_process({{"echo", "$(id) *"}}).output, "$(id) *\n");
  EXPECT_EQ(run_process({{"sh", "-c", "exit 5"}}).status, 5);
  EXPECT_EQ(run_process({{"sh", "-c", "kill -SEGV $$"}}).signal, SIGSEGV);
  EXPECT_THAT([] { run_process({{"no-such-program"}}); },
              ThrowsMessage<CannotRun>(HasSubstr("no-such-program")));
}

TEST(Semaphore, AdmitNoMoreThanTheirCount) {
  Semaphore slots(2);
  std::atomic<int> inside = 0, finished = 0;
  parallel_for(64, 8, [&](std::size_t index) {
    const int count = index % 3 == 0 ? 2 : 1;
    const Semaphore::Held slot(slots, count, index % 5 == 0);
    EXPECT_LE(inside += count, 2);
    usleep(100);
    inside -= count;
    ++finished;
  });
  EXPECT_EQ(finished, 64);
}

TEST(ParallelFor, ThrowsWhatABodyThrew) {
  EXPECT_THROW(parallel_for(8, 4,
                            [](std::size_t index) {
                              if (index == 5) throw CannotRun("five");
                            }),
               CannotRun);
}

}  // namespace
}  // namespace assay
