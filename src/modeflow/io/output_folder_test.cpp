#include "modeflow/io/output_folder.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <thread>

#include "modeflow/io/whole_file.hpp"
#include "modeflow/testing/files.hpp"

namespace modeflow {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using testing::refusal;
using Contents = std::map<std::string, std::string>;

// Every file but the manifest, and every empty folder.
Contents contents(const fs::path& folder) {
  Contents found;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    const std::string name = path.lexically_relative(folder).string();
    if (fs::is_regular_file(path) && path.filename() != ".modeflow-files")
      found[name] = testing::read_file(path);
    if (fs::is_directory(path) && fs::is_empty(path)) found[name] = "(empty folder)";
  }
  return found;
}

void run(const fs::path& folder, const Contents& files) {
  OutputFolder output(folder);
  for (const auto& [name, content] : files) output.write(name, content);
  output.commit();
}

class OutputFolderTest : public ::testing::Test {
 protected:
  testing::ScratchFolder scratch;
  fs::path out = scratch.path() / "out";
};

TEST_F(OutputFolderTest, ReplacesItsOwnFilesAndNoOthers) {
  run(out, {{"a", "1"}, {"figures/b", "1"}, {"mixed/c", "1"}});
  scratch.write("out/mixed/notes", "mine");
  run(out, {{"a", "2"}});
  EXPECT_EQ(contents(out), (Contents{{"a", "2"}, {"mixed/notes", "mine"}}));

  scratch.write("out/mixed/c", "mine now");
  EXPECT_THAT(refusal([&] { OutputFolder(out).stage("mixed/c"); }), HasSubstr("did not write"));
}

TEST_F(OutputFolderTest, CanLeaveEarlierFilesAndSkipsThoseNeverWritten) {
  run(out, {{"a", "1"}});
  OutputFolder output(out);
  output.write("b", "2");
  output.stage("figures/never");
  output.commit_beside_earlier_files();
  EXPECT_EQ(contents(out), (Contents{{"a", "1"}, {"b", "2"}}));
  run(out, {{"c", "3"}});
  EXPECT_EQ(contents(out), (Contents{{"c", "3"}}));
}

TEST_F(OutputFolderTest, AFileThatAppearsDuringTheRunStopsTheCommitBeforeAnyChange) {
  run(out, {{"a", "1"}});
  {
    OutputFolder output(out);
    output.write("a", "2");
    output.write("b", "2");
    scratch.write("out/b", "mine");
    EXPECT_THAT(refusal([&] { output.commit(); }), HasSubstr("did not write"));
  }
  EXPECT_EQ(contents(out), (Contents{{"a", "1"}, {"b", "mine"}}));
}

TEST_F(OutputFolderTest, NothingOutsideTheFolderIsTouched) {
  run(out, {{"a", "1"}});
  fs::create_directory(scratch.path() / "beside");
  const fs::path kept = scratch.write("beside/kept", "mine");
  fs::create_directory_symlink(kept.parent_path(), out / "link");
  scratch.write("out/.modeflow-files", testing::read_file(out / ".modeflow-files") +
                                           "../beside/kept\nlink/kept\n" + kept.string() + "\n");
  EXPECT_THAT(refusal([&] { run(out, {{"link/kept", "2"}}); }), HasSubstr("did not write"));
  EXPECT_THAT(refusal([&] { run(out, {{"../new", "2"}}); }), HasSubstr("cannot be the name"));
  run(out, {{"a", "2"}});
  EXPECT_EQ(testing::read_file(kept), "mine");
}

TEST_F(OutputFolderTest, AFailedRunLeavesNoTrace) {
  OutputFolder(out / "deeper/").write("figures/a", "1");
  EXPECT_TRUE(fs::is_empty(scratch.path()));
  const fs::path file = scratch.write("file", "mine");
  EXPECT_THAT(refusal([&] { OutputFolder{file}; }), HasSubstr("cannot write"));
  EXPECT_THAT(refusal([&] { OutputFolder{file / "below"}; }), HasSubstr("cannot write"));
}

TEST_F(OutputFolderTest, TheNextRunClearsWhatAKilledOneStaged) {
  run(out, {{"a", "1"}});
  EXPECT_EXIT(
      {
        OutputFolder output(out);
        output.write("a", "2");
        _exit(0);
      },
      ::testing::ExitedWithCode(0), "");
  EXPECT_EQ(testing::read_file(out / "a"), "1");
  EXPECT_GT(contents(out).size(), 1);
  run(out, {{"a", "3"}});
  EXPECT_EQ(contents(out), (Contents{{"a", "3"}}));
}

TEST_F(OutputFolderTest, AWriteThatFailsLeavesEarlierResultsWhole) {
  run(out, {{"a", "1"}});
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string staged = refusal([&] { run(out, {{"a", std::string(2000, 'x')}}); });
  const std::string direct = refusal([&] { write_whole_file(out / "a", std::string(2000, 'x')); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(staged, HasSubstr("cannot write"));
  EXPECT_THAT(direct, HasSubstr("cannot write"));
  EXPECT_EQ(contents(out), (Contents{{"a", "1"}}));
}

TEST_F(OutputFolderTest, OfRunsAtTheSameTimeOneWinsWhole) {
  const auto files_of = [](const std::string& id) {
    return Contents{{"a", id}, {"figures/b", id}, {"only/" + id, id}};
  };
  {
    std::vector<std::jthread> runs;
    for (const char* id : {"1", "2", "3", "4"}) {
      runs.emplace_back([&, id] {
        for (int repeat = 0; repeat < 10; ++repeat) {
          EXPECT_NO_THROW(OutputFolder(out).write("a", "abandoned"));
          EXPECT_NO_THROW(run(out, files_of(id)));
        }
      });
    }
  }
  EXPECT_EQ(contents(out), files_of(read_whole_file(out / "a")));
}

TEST_F(OutputFolderTest, SeveralThreadsMayStage) {
  OutputFolder output(out);
  {
    std::vector<std::jthread> writers;
    writers.reserve(4);
    for (int writer = 0; writer < 4; ++writer) {
      writers.emplace_back([&, writer] {
        for (int k = 0; k < 10; ++k) output.write(fmt::format("{}/{}", k, writer), "x");
      });
    }
  }
  output.commit();
  EXPECT_EQ(contents(out).size(), 40);
}

}  // namespace
}  // namespace modeflow
