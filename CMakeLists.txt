cmake_minimum_required(VERSION 3.22)
project(octavo VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Octree ray tracer for models larger than memory")

set(has_test_framework OFF)
if(PROJECT_IS_TOP_LEVEL)
  find_package(GTest QUIET)
  set(has_test_framework ${GTest_FOUND})
endif()

option(OCTAVO_WERROR "Treat compiler warnings as errors" OFF)
option(OCTAVO_TESTS "Build the tests and the benchmarks" ${has_test_framework})
option(OCTAVO_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # Without a build type there would be no optimisation.
  add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# The same objects go into the program and into the shared library, which shows its interface alone.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

# Without contraction, a build gives the same bytes on processors with and without FMA.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wconversion;-ffp-contract=off;-fno-math-errno>")
# Counting bits and choosing between vector lanes are much of a build's time.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-msse4.2;-mpopcnt>")
endif()
if(OCTAVO_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
endif()

add_subdirectory(octree)
add_subdirectory(scenes)
add_subdirectory(renderer)
if(OCTAVO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OCTAVO_INSTALL)
  include(cmake/package.cmake)
endif()
