#pragma once

#include <string>

#include "octree/base/reporter.h"
#include "octree/base/units.h"

namespace octavo {

/// Writes to stderr. Progress is one line that is redrawn on a terminal, and in a log a line twice
/// a minute.
class TerminalReporter : public Reporter {
 public:
  TerminalReporter();
  TerminalReporter(const TerminalReporter&) = delete;
  TerminalReporter& operator=(const TerminalReporter&) = delete;
  ~TerminalReporter() override { clear_line(); }

  void say(std::string_view message);
  void note(std::string_view message) override { say(message); }
  void warn(std::string_view message) override;
  void begin_phase(std::string_view name, u64 total, std::string_view unit) override;
  void advance(u64 amount) override;
  void clear_line();

 private:
  bool is_terminal_;
  bool has_line_ = false;
  std::string phase_;
  std::string unit_;
  u64 total_ = 0;
  u64 done_ = 0;
  Stopwatch in_phase_;
  Stopwatch since_drawn_;
};

}  // namespace octavo
