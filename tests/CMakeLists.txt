find_package(GTest REQUIRED)

add_library(octavo_test_scenes STATIC
  support/forgery.cpp support/meshes.cpp support/reference.cpp support/samples.cpp)
target_link_libraries(octavo_test_scenes PUBLIC octavo_scenes)

add_library(octavo_test_support STATIC support/command.cpp support/pictures.cpp support/rendering.cpp support/temp_folder.cpp)
target_link_libraries(octavo_test_support
  PUBLIC octavo_test_scenes octavo_renderer GTest::gmock_main nlohmann_json::nlohmann_json
         OpenEXR::OpenEXR PkgConfig::stb ${CMAKE_DL_LIBS})
target_compile_definitions(octavo_test_support PRIVATE OCTAVO_PROGRAM="$<TARGET_FILE:octavo>"
  PUBLIC OCTAVO_EXAMPLES="${PROJECT_SOURCE_DIR}/scenes/examples")

# One program for each folder: its tests share scenes and the driver's start-up.
function(add_test_program folder)
  list(TRANSFORM ARGN PREPEND "${folder}/")
  add_executable(${folder}_test ${ARGN})
  target_link_libraries(${folder}_test PRIVATE octavo_test_support)
  add_test(NAME ${folder} COMMAND ${folder}_test)
  # PoCL would otherwise hide the host's own divisions by zero.
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT POCL_SIGFPE_HANDLER=0 TIMEOUT 1800)
endfunction()

add_test_program(octree
  attributes_test.cpp builder_test.cpp damage_test.cpp occupancy_test.cpp output_file_test.cpp)
add_test_program(scenes
  builtin_test.cpp cameras_test.cpp formats_test.cpp gltf_compression_test.cpp obj_test.cpp
  triangulate_test.cpp)
add_test_program(renderer
  batch_test.cpp cli_test.cpp device_test.cpp images_test.cpp lighting_test.cpp mapping_test.cpp
  scene_file_test.cpp shading_test.cpp streaming_test.cpp traversal_test.cpp)
add_dependencies(renderer_test octavo)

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
