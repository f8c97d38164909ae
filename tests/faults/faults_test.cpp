// Runs each command with a fault at one place after another. It must either give the right files
// after all, or end with a message and leave the earlier ones.
#include <fmt/core.h>

#include <csignal>
#include <map>

#include "tests/support/command.h"
#include "tests/support/samples.h"

namespace octavo::test {
namespace {

namespace fs = std::filesystem;
using Files = std::map<Path, std::string>;

// For each command and kind. OCTAVO_FAULT_PLACES sets another number.
long place_count() {
  const char* chosen = std::getenv("OCTAVO_FAULT_PLACES");
  return chosen != nullptr ? std::stol(chosen) : 8;
}

long calls_in(const Outcome& outcome) {
  return std::stol(outcome.out.substr(outcome.out.rfind("calls ") + 6));
}

const std::string kBuild = "build cube.obj points.xyz -o out/a.octavo --resolution 200";
const std::string kSpill = "build points.las -o out/a.octavo --resolution 64 --memory 128M";
const std::string kExport = "export t.octavo -o out/a.xyz";
const std::string kRender =
    "render cube.obj -o out/a.png --resolution 40 --size 40x30 --samples 1 --aov depth,mask "
    "--aov-format exr";
const std::string kStream =
    "render big.octavo -o out/a.jpg --size 40x30 --samples 1 --device-memory 3M";
const std::string kBatch =
    "batch t.octavo -o out/views --orbit 3 --size 40x30 --samples 1 --aov depth --aov-format png "
    "--depth-scale 1";

class Faults : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    folder_.write("cube.mtl", "newmtl red\nmap_Kd cube.png\n");
    folder_.write_png("cube.png", 64,
                      [](int x, int y) { return 0xFF000000 | static_cast<u32>(x * y * 4001); });
    folder_.write("points.xyz", "2 0 0\n2 1 0\n2 1 1\n");
    samples()[0].write(folder_ / "points.las", 1100);  // too many to sort in RAM
    output_of("octavo build builtin:terrain -o t.octavo --resolution 200");
    output_of("octavo build builtin:terrain -o big.octavo --resolution 1100");
  }

  [[nodiscard]] Files outputs() const {
    Files files;
    for (const auto& entry : fs::recursive_directory_iterator(folder_ / "out")) {
      if (entry.is_regular_file()) files[entry.path()] = read_file(entry.path());
    }
    return files;
  }

  void restore(const Files& files) const {
    fs::remove_all(folder_ / "out");
    fs::create_directory(folder_ / "out");
    for (const auto& [path, content] : files) folder_.write(path, content);
  }

  Outcome run_with(const std::string& kind, long place, const std::string& command) {
    return run(folder_, fmt::format("env {} FAULT={} FAULT_AT={} octavo-faulty {}", environment_,
                                    kind, place, command));
  }

  // Threads and the device's speed change the number of calls a little, so a run that ends before
  // its fault is repeated with an earlier one.
  Outcome run_until_fired(const std::string& kind, long place, const std::string& command,
                          const Files& earlier) {
    while (place > 0) {
      restore(earlier);
      Outcome outcome = run_with(kind, place, command);
      if (outcome.out.find("fired\n") != std::string::npos) return outcome;
      place = std::min(place - 1, calls_in(outcome));
    }
    ADD_FAILURE() << "no fault fired: " << kind << ", " << command;
    return {};
  }

  // A batch keeps the frames that it finished, and a second run completes it.
  void expect_resumable(const std::string& command, const Files& right) {
    for (const auto& [path, content] : outputs())
      EXPECT_TRUE(right.contains(path) && right.at(path) == content) << path;
    output_of("octavo " + command);
    EXPECT_TRUE(outputs() == right);
  }

  // Returns how many runs failed.
  int sweep(const std::string& kind, const std::string& command, const std::string& cause) {
    restore({});
    const Outcome clean = run_with(kind, 0, command);
    EXPECT_EQ(clean.code, 0) << clean.err;
    const long calls = calls_in(clean);
    EXPECT_GT(calls, 0) << kind << ", " << command;
    const Files right = outputs();
    Files earlier = command == kBatch ? Files() : right;
    for (auto& [path, content] : earlier) content = "earlier";

    const long places = std::min(place_count(), calls);
    int failures = 0;
    for (long index = 0; index < places; ++index) {
      const long place = 1 + index * (calls - 1) / std::max(places - 1, 1L);
      const Outcome outcome = run_until_fired(kind, place, command, earlier);
      SCOPED_TRACE(fmt::format("{} {} of {}: {}\n{}", kind, place, calls, command, outcome.err));
      if (outcome.code == 0) {
        EXPECT_TRUE(outputs() == right);
        continue;
      }
      ++failures;
      EXPECT_EQ(outcome.code, 1);
      EXPECT_THAT(outcome.err,
                  testing::ContainsRegex("octavo-faulty: error: [^\n]*" + cause + "[^\n]*\n$"));
      if (command == kBatch) {
        expect_resumable(command, right);
      } else {
        EXPECT_TRUE(outputs() == earlier);
      }
    }
    return failures;
  }

  std::string environment_;
};

TEST_F(Faults, AFullDisk) {
  for (const std::string& command : {kBuild, kSpill, kExport, kRender, kBatch})
    EXPECT_GT(sweep("disk", command, "No space left on device"), 0);
}

TEST_F(Faults, AFullDiskThatHasNoNamelessFiles) {
  environment_ = "WITHOUT_NAMELESS_FILES=1";
  for (const std::string& command : {kBuild, kRender})
    EXPECT_GT(sweep("disk", command, "No space left on device"), 0);
}

TEST_F(Faults, AReadError) {
  for (const std::string& command : {kBuild, kSpill, kExport, kRender, kStream, kBatch})
    EXPECT_GT(sweep("read", command, "cannot read [^\n]*Input/output error"), 0);
}

TEST_F(Faults, AFailedAllocation) {
  for (const std::string& command : {kBuild, kSpill, kExport, kRender, kStream, kBatch})
    EXPECT_GT(sweep("memory", command, "out of memory"), 0);
}

TEST_F(Faults, AFailedAllocationOnTheDeviceCostsNoFrame) {
  for (const std::string& command : {kRender, kStream, kBatch})
    EXPECT_EQ(sweep("device-memory", command, ""), 0);
}

TEST_F(Faults, ALostDevice) {
  for (const std::string& command : {kRender, kStream, kBatch})
    EXPECT_GT(sweep("device", command, "was lost"), 0);
}

TEST_F(Faults, AKillDuringAnySyncLeavesNoHiddenFile) {
  restore({});
  const long syncs = calls_in(run_with("kill", 0, kRender));
  ASSERT_GE(syncs, 3);
  const Files right = outputs();
  for (long place = 1; place <= syncs; ++place) {
    EXPECT_EQ(run_until_fired("kill", place, kRender, right).code, -SIGKILL);
    EXPECT_TRUE(outputs() == right) << place;
  }
}

}  // namespace
}  // namespace octavo::test
