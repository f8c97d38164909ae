#pragma once

#include <sys/types.h>

#include "tests/support/temp_folder.h"

namespace octavo::test {

struct Outcome {
  int code;  // the exit code, or minus the signal that ended it
  std::string out;
  std::string err;
};

/// A program running in a folder. The words "octavo" and "octavo-faulty" stand for those that were
/// built.
class Process {
 public:
  Process(const TempFolder& folder, std::vector<std::string> words);

  [[nodiscard]] pid_t id() const { return id_; }
  Outcome wait();

 private:
  TempFolder streams_;
  pid_t id_ = 0;
};

inline Outcome run(const TempFolder& folder, std::vector<std::string> words) {
  return Process(folder, std::move(words)).wait();
}

/// Splits `line` at spaces.
std::vector<std::string> words_of(const std::string& line);
inline Outcome run(const TempFolder& folder, const std::string& line) {
  return run(folder, words_of(line));
}

/// A cube from 0 to 1.
extern const std::string_view kCubeObj;

/// Runs commands in a folder that starts with an orange cube.obj and its cube.mtl.
class CommandTest : public testing::Test {
 protected:
  void SetUp() override;
  /// Expects success.
  std::string output_of(const std::string& line);
  /// Expects one line on stderr, and no new name in the folder.
  void expect_failure(const std::string& line, int code, const std::string& message);

  TempFolder folder_;
};

}  // namespace octavo::test
