# In the order in which they are joined into one program.
set(kernel_files
  prelude.cl layout.h launch.h mapping.cl lanes.cl geometry.cl rays.cl traversal.cl tasks.cl
  camera.cl beam.cl shading.cl suspension.cl path.cl render.cl query.cl scatter.cl)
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
  chunk_pool.cpp
  context.cpp
  device.cpp
  device_plan.cpp
  frame_loop.cpp
  image.cpp
  page_loader.cpp
  page_table.cpp
  png.cpp
  ray_setup.cpp
  renderer.cpp
  residency.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/kernel_source.cpp")
target_link_libraries(octavo_renderer
  PUBLIC octavo_scenes OpenCL::OpenCL Threads::Threads
  PRIVATE PkgConfig::deflate PkgConfig::stb)

add_library(octavo_options STATIC cli/options.cpp cli/terminal.cpp)
target_link_libraries(octavo_options PUBLIC octavo_renderer CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(octavo cli/file_commands.cpp cli/main.cpp cli/render_commands.cpp)
target_compile_definitions(octavo PRIVATE OCTAVO_VERSION="${PROJECT_VERSION}")
target_link_libraries(octavo PRIVATE octavo_options)
