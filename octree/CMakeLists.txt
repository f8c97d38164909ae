add_library(octavo_octree STATIC
  build/brick.cpp
  build/builder.cpp
  build/bulk.cpp
  build/channel_encoder.cpp
  build/clipping.cpp
  build/estimate.cpp
  build/filtered.cpp
  build/grid_fit.cpp
  build/job_queue.cpp
  build/memory_plan.cpp
  build/occupancy.cpp
  build/octree_writer.cpp
  build/page_packer.cpp
  build/placement.cpp
  build/points/census.cpp
  build/points/merger.cpp
  build/points/palette.cpp
  build/points/sorter.cpp
  build/points/spacing.cpp
  build/points/voxel_list.cpp
  build/position_sample.cpp
  build/raster.cpp
  build/source_set.cpp
  build/surfaces.cpp
  build/survey.cpp
  build/texture_store.cpp
  build/triangle_painter.cpp
  build/voxeliser.cpp
  color.cpp
  export.cpp
  format.cpp
  images/exr_decoder.cpp
  images/image_reader.cpp
  images/jpeg_decoder.cpp
  images/png_decoder.cpp
  images/stb_decoder.cpp
  images/tiff_decoder.cpp
  images/webp_decoder.cpp
  io/file.cpp
  io/file_reader.cpp
  io/machine.cpp
  io/output_file.cpp
  io/parallel.cpp
  io/scratch.cpp
  io/workers.cpp
  octree_file.cpp
  overview.cpp
  page_codec.cpp
  slab.cpp
  tree_walk.cpp
  units.cpp
  verify.cpp)
target_include_directories(octavo_octree PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(octavo_octree
  PUBLIC Threads::Threads fmt::fmt glm::glm
  PRIVATE PkgConfig::octavo_libjpeg PkgConfig::octavo_libtiff-4 PkgConfig::octavo_libwebp
          PkgConfig::octavo_libxxhash PkgConfig::octavo_libzstd PkgConfig::octavo_OpenEXR
          PkgConfig::octavo_spng PkgConfig::octavo_stb TBB::tbb)
