#pragma once

#include "octree/base/text/json.h"
#include "renderer/batch/layouts.h"

namespace octavo {

/// A batch's hold on its folder, which shards share. A manifest there tells what the frames were
/// drawn with, so that old and new ones never mix.
class BatchFolder {
 public:
  struct Claim {
    Json settings;  // all that decides the frames' bytes, under the names that messages use
    std::vector<Description> descriptions;
    std::vector<Path> inputs;          // never replaced
    std::optional<Path> other_output;  // which must be none of the batch's own files
    bool overwrites = false;
  };

  /// Writes the descriptions, and removes what a killed batch left unfinished. Throws if the folder
  /// has frames of other settings, or files in the way that no batch wrote, unless the claim
  /// overwrites: then those are removed.
  BatchFolder(Path path, const Dataset& dataset, const Claim& claim);

  /// One for each output.
  [[nodiscard]] std::vector<Path> paths_of(size_t frame) const;
  /// A power cut can leave an empty file on some file systems, which does not count.
  [[nodiscard]] bool has_frame(size_t frame) const;

 private:
  void clear_the_way(const Json& earlier, const Json& manifest, const Claim& claim) const;
  void write(const Description& description) const;

  Path path_;
  const Dataset& dataset_;
  File lock_;
};

}  // namespace octavo
