# In the order in which they are joined into one program.
set(kernel_files
  prelude.cl layout.h distortion.h launch.h look.h mapping.cl lanes.cl geometry.cl rays.cl
  traversal.cl tasks.cl camera.cl beam.cl color.cl sampling.cl surface.cl lights.cl film.cl
  occlusion.cl path.cl suspension.cl pixels.cl render.cl query.cl scatter.cl)
list(TRANSFORM kernel_files PREPEND "${PROJECT_SOURCE_DIR}/kernels/")
# The same as one file of includes, for clang-tidy.
list(JOIN kernel_files "\"\n#include \"" includes)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/kernels.cl" "#include \"${includes}\"\n")
set(embed_script "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake")
add_custom_command(
  OUTPUT kernel_source.cpp
  COMMAND "${CMAKE_COMMAND}" "-DSOURCES=${kernel_files}" -DOUTPUT=kernel_source.cpp
          -P "${embed_script}"
  DEPENDS ${kernel_files} "${embed_script}"
  VERBATIM)

add_library(octavo_renderer STATIC
  batch/batch.cpp
  batch/dataset.cpp
  batch/folder.cpp
  batch/frame_names.cpp
  batch/frame_writer.cpp
  batch/layouts.cpp
  batch/shard.cpp
  device/chunk_pool.cpp
  device/context.cpp
  device/discovery.cpp
  device/frame_loop.cpp
  device/page_loader.cpp
  device/page_table.cpp
  device/plan.cpp
  device/residency.cpp
  device/session.cpp
  device/tile_slots.cpp
  driver_check.cpp
  environment.cpp
  images/exr_encoder.cpp
  images/frame_files.cpp
  images/frame_memory.cpp
  images/image.cpp
  images/layers.cpp
  images/npy_encoder.cpp
  images/row_png_encoder.cpp
  images/stb_encoder.cpp
  lamps.cpp
  look.cpp
  ray_setup.cpp
  renderer.cpp
  shot_cutter.cpp
  view.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/kernel_source.cpp")
target_compile_definitions(octavo_renderer PUBLIC OCTAVO_VERSION="${PROJECT_VERSION}")
target_link_libraries(octavo_renderer
  PUBLIC octavo_scenes OpenCL::OpenCL
  PRIVATE PkgConfig::octavo_OpenEXR PkgConfig::octavo_libdeflate PkgConfig::octavo_spng PkgConfig::octavo_stb
          PkgConfig::octavo_libxxhash)

add_subdirectory(api)
add_subdirectory(cli)
