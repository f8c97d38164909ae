#include "tests/support/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

namespace octavo::test {

const std::string_view kCubeObj =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 0 0 1\nv 1 0 1\nv 0 1 1\nv 1 1 1\n"
    "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";

Process::Process(const TempFolder& folder, std::vector<std::string> words) {
  std::vector<char*> arguments;
  for (std::string& word : words) {
    if (word == "octavo" || word == "octavo-faulty") word.insert(0, OCTAVO_PROGRAMS "/");
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams_ / "out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams_ / "err").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.path().c_str());
  // A test runner in the background passes on an ignored SIGINT.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  errno = posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (id_ == 0) throw_system_error("run", words[0]);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"),
          read_file(streams_ / "err")};
}

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

void CommandTest::SetUp() {
  folder_.write("cube.obj", "mtllib cube.mtl\nusemtl red\n" + std::string(kCubeObj));
  folder_.write("cube.mtl", "newmtl red\nKd 1 0.2 0\n");
}

std::string CommandTest::output_of(const std::string& line) {
  const Outcome outcome = run(folder_, line);
  EXPECT_EQ(outcome.code, 0) << line << "\n" << outcome.err;
  return outcome.out;
}

void CommandTest::expect_failure(const std::string& line, int code, const std::string& message) {
  const auto before = folder_.names();
  const Outcome outcome = run(folder_, line);
  EXPECT_EQ(outcome.code, code) << line;
  EXPECT_THAT(outcome.err, testing::HasSubstr(message)) << line;
  EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  EXPECT_EQ(folder_.names(), before) << line;
}

}  // namespace octavo::test
