#include "renderer/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "octree/io/output_file.h"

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

}  // namespace

int run_command_line(CLI::App& app, int argc, char** argv) {
  handle_signals();
  const auto fail = [&](int code, std::string_view message) {
    std::fputs(fmt::format("{}: error: {}\n", app.get_name(), message).c_str(), stderr);
    return code;
  };
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
    if (std::fflush(stdout) != 0) throw_system_error("write", "the standard output");
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& usage) {
    return fail(kWrongUsage, fmt::format("{} (see --help)", usage.what()));
  } catch (const std::bad_alloc&) {
    return fail(kFailed, "out of memory: try a lower --memory");
  } catch (const std::exception& failure) {
    return fail(kFailed, failure.what());
  }
}

}  // namespace octavo
