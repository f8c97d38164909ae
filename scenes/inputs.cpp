#include "scenes/inputs.h"

#include "octree/error.h"
#include "octree/io/output_file.h"
#include "octree/io/parallel.h"
#include "octree/octree_file.h"
#include "scenes/builtin.h"
#include "scenes/obj/obj_source.h"

namespace octavo {
namespace {

std::unique_ptr<Source> open_input(const std::string& input, Workspace& workspace) {
  if (input == "builtin:terrain") return make_terrain();
  if (input == "builtin:sponge") return make_sponge();
  if (input.starts_with("builtin:")) {
    throw Error("there is no {}: use builtin:terrain or builtin:sponge", input);
  }
  if (extension_of(input) == ".obj") return open_obj(input, workspace);
  const File file = File::open(input);
  if (OctreeFile::has_magic(input)) {
    throw Error("{} is an octree already, and cannot be built again or joined to others",
                file.name());
  }
  throw Error("{} is in no format that Octavo reads: inputs are .obj meshes", file.name());
}

Header build(const BuildRequest& request, const File& file, const Path& directory,
             const InputCheck& check_inputs, Reporter& reporter) {
  check_inputs(std::vector<Path>(request.inputs.begin(), request.inputs.end()));
  check_inputs(request.other_inputs);
  Workspace workspace(MemoryPlan(request.memory_bytes, request.threads),
                      request.temp_directory.value_or(directory), reporter);
  const SourceSet sources = open_inputs(request, workspace);
  check_inputs(sources.files());
  return build_octree(sources, request.options, workspace, file, directory);
}

}  // namespace

SourceSet open_inputs(const BuildRequest& request, Workspace& workspace) {
  Sources sources;
  with_threads(workspace.plan.threads, [&] {
    for (const std::string& input : request.inputs) {
      Source& source = *sources.emplace_back(open_input(input, workspace));
      if (request.options.attributes == Attributes::kColorAndNormal)
        source.estimate_normals(workspace);
    }
  });
  return SourceSet(std::move(sources));
}

Header build_file(const BuildRequest& request, const Path& output, Reporter& reporter) {
  OutputFile file(output);
  const auto check_inputs = [&](std::span<const Path> inputs) { file.refuse_to_replace(inputs); };
  const Header header =
      build(request, file.file(), file.path().parent_path(), check_inputs, reporter);
  file.commit();
  return header;
}

File build_temporary(const BuildRequest& request, const Path& output_directory,
                     const InputCheck& check_inputs, Reporter& reporter) {
  const Path directory = request.temp_directory.value_or(output_directory);
  File file = File::temporary(directory);
  build(request, file, directory, check_inputs, reporter);
  return file;
}

}  // namespace octavo
