#include "renderer/cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace octavo {
namespace {

constexpr double kRedrawSeconds = 0.1;
constexpr double kLogSeconds = 30;
constexpr const char* kClearLine = "\r\033[K";

std::string format_rate(double per_second) {
  for (const char* prefix : {"", "k", "M"}) {
    if (per_second < 1000) return fmt::format("{:.1f}{}", per_second, prefix);
    per_second /= 1000;
  }
  return fmt::format("{:.1f}G", per_second);
}

}  // namespace

TerminalReporter::TerminalReporter() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void TerminalReporter::clear_line() {
  if (has_line_) std::fputs(kClearLine, stderr);
  has_line_ = false;
}

void TerminalReporter::say(std::string_view message) {
  clear_line();
  std::fputs(fmt::format("{}\n", message).c_str(), stderr);
}

void TerminalReporter::warn(std::string_view message) { say(fmt::format("warning: {}", message)); }

void TerminalReporter::begin_phase(std::string_view name, u64 total, std::string_view unit) {
  phase_ = name;
  unit_ = unit;
  total_ = total;
  done_ = 0;
  in_phase_ = {};
}

void TerminalReporter::advance(u64 amount) {
  done_ += amount;
  if (done_ == 0 || since_drawn_.seconds() < (is_terminal_ ? kRedrawSeconds : kLogSeconds)) return;
  since_drawn_ = {};
  const double seconds = in_phase_.seconds();
  // The total may be an estimate that the work has passed.
  const double share = std::min(static_cast<double>(done_) / static_cast<double>(total_), 0.99);
  const auto left = static_cast<u64>(seconds * (1 - share) / share + 1);
  const std::string line =
      fmt::format("{:.36}: {:.0f}%, {} {}/s, {}:{:02} left", phase_, 100 * share,
                  format_rate(static_cast<double>(done_) / seconds), unit_, left / 60, left % 60);
  if (!is_terminal_) return say(line);
  std::fputs((kClearLine + line).c_str(), stderr);
  has_line_ = true;
}

}  // namespace octavo
