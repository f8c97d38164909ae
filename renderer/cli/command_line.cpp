#include "renderer/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "octree/base/error.h"
#include "octree/base/io/output_file.h"
#include "renderer/cli/misspelling.h"

namespace octavo {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

void end_as_signalled(int signal_number) {
  OutputFile::remove_unfinished();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void handle_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // One that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal_number, end_as_signalled) == SIG_IGN)
      std::signal(signal_number, SIG_IGN);
  }
  // A file size limit then fails a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

std::string message_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return "out of memory: try a lower --memory";
  } catch (const std::system_error& cause) {
    return cause.code() == std::errc::resource_unavailable_try_again
               ? "cannot start a thread: raise the limit on processes or on memory"
               : cause.what();
  } catch (const std::exception& cause) {
    return cause.what();
  }
}

void print_error(std::string_view message) {
  std::fputs(fmt::format("{}: error: {}\n", program_invocation_short_name, message).c_str(),
             stderr);
}

// oneTBB's threads start each other, and nothing can catch it if that fails.
[[noreturn]] void end_on_uncaught_failure() {
  OutputFile::remove_unfinished();
  if (!std::current_exception()) std::abort();
  print_error(message_of(std::current_exception()));
  std::_Exit(kFailed);
}

}  // namespace

int run_command_line(CLI::App& app, int argc, char** argv) {
  handle_signals();
  std::set_terminate(end_on_uncaught_failure);
  try {
    std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    if (!words.empty() && words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    app.parse(std::vector(words.rbegin(), words.rend()));
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
    if (std::fflush(stdout) != 0) throw_system_error("write", "the standard output");
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& usage) {
    print_error(describe_unknown_word(app).value_or(usage.what()) + " (see --help)");
    return kWrongUsage;
  } catch (const UsageError& usage) {
    print_error(fmt::format("{} (see --help)", usage.what()));
    return kWrongUsage;
  } catch (const std::exception&) {
    print_error(message_of(std::current_exception()));
    return kFailed;
  }
}

}  // namespace octavo
