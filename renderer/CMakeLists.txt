file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*")
set(embed_script "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake")
add_custom_command(
  OUTPUT kernel_source.cpp
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -DOUTPUT=kernel_source.cpp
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
  device/buffers.cpp
  device/device.cpp
  device/discovery.cpp
  device/queue.cpp
  jobs/batch_job.cpp
  jobs/drawing.cpp
  jobs/render_job.cpp
  output/aov_file.cpp
  output/exr_encoder.cpp
  output/frame_files.cpp
  output/frame_memory.cpp
  output/npy_encoder.cpp
  output/row_png_encoder.cpp
  output/stb_encoder.cpp
  session/device_state.cpp
  session/driver_check.cpp
  session/environment.cpp
  session/film.cpp
  session/frame_loop.cpp
  session/image.cpp
  session/lamps.cpp
  session/lighting_data.cpp
  session/plan.cpp
  session/query_loop.cpp
  session/ray_setup.cpp
  session/session.cpp
  session/tile_scheduler.cpp
  session/tile_slots.cpp
  streaming/chunk_pool.cpp
  streaming/page_loader.cpp
  streaming/page_table.cpp
  streaming/pool.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/kernel_source.cpp")
target_compile_definitions(octavo_renderer PUBLIC OCTAVO_VERSION="${PROJECT_VERSION}")
target_link_libraries(octavo_renderer
  PUBLIC octavo_scenes OpenCL::OpenCL
  PRIVATE PkgConfig::octavo_OpenEXR PkgConfig::octavo_libdeflate PkgConfig::octavo_spng PkgConfig::octavo_stb
          PkgConfig::octavo_libxxhash)

add_subdirectory(api)
add_subdirectory(cli)
