#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "octree/base/io/file.h"
#include "octree/base/reporter.h"

namespace octavo::test {

/// An empty folder that goes away with the object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

  /// Creates the folders on the way. Returns the whole path.
  Path write(const Path& name, std::string_view content) const;  // NOLINT(modernize-use-nodiscard)
  /// Writes a PNG whose texel(x, y) gives RGBA with red lowest, and y counted from the top.
  Path write_png(const Path& name, int side, const std::function<u32(int, int)>& texel)
      const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  Path path_;
};

std::string read_file(const Path& path);

/// The message of the Error that `work` throws, or "no error".
std::string error_of(const std::function<void()>& work);

struct Warnings : Reporter {
  void warn(std::string_view message) override { messages.emplace_back(message); }
  void begin_phase(std::string_view name, u64 /*total*/, std::string_view /*unit*/) override {
    phases.emplace_back(name);
  }

  std::vector<std::string> messages;
  std::vector<std::string> phases;
};

}  // namespace octavo::test
