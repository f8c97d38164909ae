#include "scenes/inputs.h"

#include <utility>

#include "octree/base/io/parallel.h"
#include "octree/base/text/tally.h"
#include "octree/builder/triangles/surfaces.h"
#include "octree/format/octree_file.h"
#include "scenes/importers/common/voxel_cubes.h"
#include "scenes/importers/point_text/point_text.h"
#include "scenes/procedural/builtin.h"

namespace octavo {
namespace {

constexpr std::array<std::pair<std::string_view, decltype(&open_obj)>, 16> kImporters = {
    {{".obj", open_obj},
     {".ply", open_ply},
     {".stl", open_stl},
     {".gltf", open_gltf},
     {".glb", open_gltf},
     {".las", open_las},
     {".laz", open_las},
     {".xyz", open_point_text},
     {".csv", open_point_text},
     {".pts", open_point_text},
     {".txt", open_point_text},
     {".tsv", open_point_text},
     {".asc", open_point_text},
     {".vox", open_vox},
     {".binvox", open_binvox},
     {".octree", open_ooc_svo}}};

decltype(&open_obj) importer_for(const Path& path) {
  for (const auto& [extension, open] : kImporters) {
    if (extension == extension_of(path)) return open;
  }
  return nullptr;
}

std::unique_ptr<Source> open_input(const std::string& input, const BuildRequest& request,
                                   Workspace& workspace) {
  if (input == "builtin:terrain") return make_terrain();
  if (input == "builtin:sponge") return make_sponge();
  if (input.starts_with("builtin:")) {
    throw Error("there is no {}: use builtin:terrain or builtin:sponge", input);
  }
  const File file = File::open(input);
  if (OctreeFile::has_magic(input)) {
    throw Error("{} is an octree already, and cannot be built again or joined to others",
                file.name());
  }
  const auto open = importer_for(input);
  if (open == nullptr) {
    std::string extensions;
    for (const auto& importer : kImporters) extensions += fmt::format(" {}", importer.first);
    throw Error("{} is in no format that Octavo reads: names end in{}", file.name(), extensions);
  }
  if (file.size() == 0) throw NoGeometry("{} is empty", file.name());
  if (open != open_point_text || !request.columns) return open(input, workspace);
  return open_point_table(input, PointColumns::listed(*request.columns), workspace);
}

// Inputs may each need a larger cap for their own reasons. The refusal that counts is the one that
// names the largest.
class CapCheck {
 public:
  void run(const std::function<void()>& step) {
    try {
      step();
    } catch (const CapTooSmall& refusal) {
      if (!largest_ || refusal.enough_bytes > largest_->enough_bytes) largest_ = refusal;
    }
  }
  // For sources that will not reach the builder, which otherwise checks that.
  void check_textures(std::span<const OpenInput> inputs, const MemoryPlan& plan) {
    for (const OpenInput& open : inputs) {
      const std::vector<Material> materials = open.source->materials();
      run([&] { expect_room_for_textures(materials, std::vector(materials.size(), true), plan); });
    }
  }
  [[nodiscard]] bool has_failed() const { return largest_.has_value(); }
  void throw_if_failed() const {
    if (largest_) throw CapTooSmall(*largest_);
  }

 private:
  std::optional<CapTooSmall> largest_;
};

// Voxel models go in voxel for voxel if the grid can be theirs.
bool keeps_voxels(const Sources& sources, const BuildOptions& options) {
  const std::optional<double> side = sources[0]->voxel_size();
  return !options.resolution && (!options.voxel_size || options.voxel_size == side) &&
         std::all_of(sources.begin(), sources.end(),
                     [&](const auto& source) { return source->voxel_size() == side; });
}

Workspace workspace_for(const BuildRequest& request, const Path& directory, Reporter& reporter) {
  if (request.options.bounds) expect_bounds(*request.options.bounds);
  return {MemoryPlan(request.memory_bytes, request.threads),
          request.temp_directory.value_or(directory), reporter};
}

Header build(const BuildRequest& request, Sources own, Workspace& workspace, const File& file,
             const Path& directory, const InputCheck& check_inputs) {
  for (const Input& input : request.inputs) check_inputs(std::array{Path(input.name)});
  check_inputs(request.other_inputs);
  const SourceSet sources = open_inputs(request, workspace, std::move(own));
  check_inputs(sources.files());
  return build_octree(sources, request.options, workspace, file, directory);
}

}  // namespace

SourceSet open_inputs(const BuildRequest& request, Workspace& workspace, Sources own) {
  std::vector<OpenInput> inputs;
  const MemoryPlan& plan = workspace.plan;
  CapCheck cap;
  u64 material_count = 0;
  const auto add = [&](const Input& input, std::unique_ptr<Source> source) {
    if (source->block_count() > 0) material_count += source->materials().size();
    const auto importer = importer_for(input.name);
    inputs.push_back({input, std::move(source), importer == open_gltf || importer == open_vox});
    Source& added = *inputs.back().source;
    plan.expect_room_for_materials(material_count, "the model");
    if (!cap.has_failed())
      added.prepare(workspace, request.options.attributes == Attributes::kColorAndNormal);
  };
  Tally empty;
  with_threads(plan.threads, [&] {
    for (const Input& input : request.inputs) {
      try {
        cap.run([&] { add(input, open_input(input.name, request, workspace)); });
      } catch (const NoGeometry& cause) {
        empty.add(cause.what());
      }
      if (cap.has_failed()) cap.check_textures(std::exchange(inputs, {}), plan);
    }
    cap.throw_if_failed();
    for (auto& source : own) add(std::string(), std::move(source));
  });
  if (inputs.empty()) throw Error("{}", empty.count > 0 ? empty.first : "there is no input");
  empty.report(workspace.reporter, "inputs", "left out");
  Sources sources = place_inputs(std::move(inputs), request.options.up_axis, workspace.reporter);
  const bool is_kept = keeps_voxels(sources, request.options);
  for (auto& source : sources) {
    if (source->voxel_size() && !is_kept) source = as_cubes(std::move(source));
  }
  return SourceSet(std::move(sources));
}

FileBuild::FileBuild(BuildRequest build_request, const Path& output, Reporter& reporter)
    : request(std::move(build_request)),
      output_(output),
      workspace_(workspace_for(request, output_.path().parent_path(), reporter)) {
  output_.claim();
}

Header FileBuild::run(Sources own) {
  const auto check_inputs = [&](std::span<const Path> inputs) {
    output_.refuse_to_replace(inputs);
    // As after `-o *.obj`.
    if (importer_for(output_.path()) != nullptr)
      output_.refuse_to_replace_other_than("an octree file", kMagic);
  };
  const Header header = build(request, std::move(own), workspace_, output_.file(),
                              output_.path().parent_path(), check_inputs);
  output_.commit();
  return header;
}

Header build_file(const BuildRequest& request, const Path& output, Reporter& reporter) {
  return FileBuild(request, output, reporter).run();
}

File build_temporary(const BuildRequest& request, const Path& output_directory,
                     const InputCheck& check_inputs, Reporter& reporter) {
  const Path directory = request.temp_directory.value_or(output_directory);
  Workspace workspace = workspace_for(request, directory, reporter);
  File file = File::temporary(directory);
  build(request, {}, workspace, file, directory, check_inputs);
  return file;
}

}  // namespace octavo
