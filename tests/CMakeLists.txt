find_package(GTest REQUIRED)

add_library(octavo_test_scenes STATIC
  support/forest.cpp support/forgery.cpp support/meshes.cpp support/reference.cpp
  support/samples.cpp)
target_link_libraries(octavo_test_scenes PUBLIC octavo_scenes)

add_library(octavo_test_support STATIC
  support/command.cpp support/pictures.cpp support/rendering.cpp support/temp_folder.cpp)
target_link_libraries(octavo_test_support
  PUBLIC octavo_test_scenes octavo_renderer GTest::gmock_main nlohmann_json::nlohmann_json
         PkgConfig::octavo_OpenEXR PkgConfig::octavo_stb ${CMAKE_DL_LIBS})
target_compile_definitions(octavo_test_support
  PRIVATE OCTAVO_PROGRAMS="$<TARGET_FILE_DIR:octavo>"
  PUBLIC OCTAVO_SOURCES="${PROJECT_SOURCE_DIR}")
add_dependencies(octavo_test_support octavo)

# PoCL would otherwise hide the host's own divisions by zero.
set(test_environment POCL_SIGFPE_HANDLER=0)
include(sanitizers/sanitizers.cmake)

# One program for each folder: its tests share scenes and the driver's start-up.
add_custom_target(test_programs)
function(add_test_program folder)
  list(TRANSFORM ARGN PREPEND "${folder}/")
  add_executable(${folder}_test ${ARGN})
  target_link_libraries(${folder}_test PRIVATE octavo_test_support)
  add_dependencies(test_programs ${folder}_test)
  add_test(NAME ${folder} COMMAND ${folder}_test)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 1800)
endfunction()

add_test_program(octree
  attributes_test.cpp builder_test.cpp damage_test.cpp image_reader_test.cpp occupancy_test.cpp
  output_file_test.cpp)
target_link_libraries(octree_test PRIVATE
  PkgConfig::octavo_libtiff-4 PkgConfig::octavo_libwebp PkgConfig::octavo_spng)
add_test_program(scenes
  builtin_test.cpp cameras_test.cpp formats_test.cpp gltf_compression_test.cpp gltf_test.cpp
  obj_test.cpp placed_inputs_test.cpp placement_test.cpp point_text_test.cpp settings_test.cpp
  triangulate_test.cpp)
add_test_program(renderer
  api_test.cpp batch_test.cpp cli_test.cpp cloud_test.cpp device_test.cpp images_test.cpp
  lighting_test.cpp lod_test.cpp mapping_test.cpp scene_file_test.cpp session_test.cpp
  shading_test.cpp streaming_test.cpp surface_test.cpp traversal_test.cpp)
target_link_libraries(renderer_test PRIVATE octavo::octavo)
add_test_program(version1 version1_test.cpp)
add_test_program(faults faults_test.cpp)

# The command line, with the calls of faults/injection.cpp in front of the real ones.
add_executable(octavo-faulty faults/injection.cpp)
target_link_libraries(octavo-faulty PRIVATE octavo_commands)
foreach(function open pread pwrite fsync linkat _Znwm clCreateContext clCreateBuffer clBuildProgram
        clEnqueueNDRangeKernel clEnqueueReadBuffer clEnqueueWriteBuffer clFinish clWaitForEvents)
  target_link_options(octavo-faulty PRIVATE LINKER:--wrap=${function})
endforeach()
add_dependencies(faults_test octavo-faulty)

# Here it is only kept in step and linted. `./run package` builds it as a user would.
add_library(example OBJECT "${PROJECT_SOURCE_DIR}/docs/example/ripples.cpp")
target_link_libraries(example PRIVATE octavo::octavo)

# Compiled in every build so that they stay in step, and linked only for fuzzing.
foreach(fuzzer importer_fuzzer reader_fuzzer)
  add_library(${fuzzer}_object OBJECT fuzz/${fuzzer}.cpp)
  target_link_libraries(${fuzzer}_object PUBLIC octavo_test_scenes)
  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(${fuzzer})
    target_link_libraries(${fuzzer} PRIVATE ${fuzzer}_object)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()

add_subdirectory(bench)
