add_library(octavo_octree STATIC
  base/color.cpp
  base/images/exr_decoder.cpp
  base/images/image_reader.cpp
  base/images/jpeg_decoder.cpp
  base/images/png_decoder.cpp
  base/images/stb_decoder.cpp
  base/images/tiff_decoder.cpp
  base/images/webp_decoder.cpp
  base/io/companion_file.cpp
  base/io/file.cpp
  base/io/file_reader.cpp
  base/io/machine.cpp
  base/io/output_file.cpp
  base/io/parallel.cpp
  base/io/scratch.cpp
  base/io/workers.cpp
  base/text/json.cpp
  base/text/nearest_word.cpp
  base/text/text_blocks.cpp
  base/text/words.cpp
  base/units.cpp
  builder/builder.cpp
  builder/encode/brick.cpp
  builder/encode/channel_encoder.cpp
  builder/encode/filtered.cpp
  builder/encode/octree_writer.cpp
  builder/encode/page_packer.cpp
  builder/estimate.cpp
  builder/grid_choice.cpp
  builder/input/memory_plan.cpp
  builder/input/source_set.cpp
  builder/input/workspace.cpp
  builder/points/merger.cpp
  builder/points/palette.cpp
  builder/points/sorter.cpp
  builder/points/voxel_list.cpp
  builder/statistics/bulk.cpp
  builder/statistics/mesh_statistics.cpp
  builder/statistics/occupancy.cpp
  builder/statistics/point_statistics.cpp
  builder/statistics/position_sample.cpp
  builder/statistics/spacing.cpp
  builder/triangles/clipping.cpp
  builder/triangles/grid_fit.cpp
  builder/triangles/job_queue.cpp
  builder/triangles/raster.cpp
  builder/triangles/surfaces.cpp
  builder/triangles/texture_store.cpp
  builder/triangles/triangle_painter.cpp
  builder/triangles/voxeliser.cpp
  format/export.cpp
  format/header.cpp
  format/octree_file.cpp
  format/overview.cpp
  format/page_codec.cpp
  format/slab.cpp
  format/tree_walk.cpp
  format/verify.cpp)
target_include_directories(octavo_octree PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(octavo_octree
  PUBLIC Threads::Threads fmt::fmt glm::glm nlohmann_json::nlohmann_json
  PRIVATE FastFloat::fast_float PkgConfig::octavo_libjpeg PkgConfig::octavo_libtiff-4 PkgConfig::octavo_libwebp
          PkgConfig::octavo_libxxhash PkgConfig::octavo_libzstd PkgConfig::octavo_OpenEXR
          PkgConfig::octavo_spng PkgConfig::octavo_stb TBB::tbb)
