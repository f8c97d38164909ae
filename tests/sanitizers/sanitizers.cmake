# What the tests need when CMAKE_CXX_FLAGS has a sanitizer.
set(here "${CMAKE_CURRENT_LIST_DIR}")
list(APPEND test_environment
  # The LLVM inside PoCL replaces the signal stack, and AddressSanitizer would then free that one.
  ASAN_OPTIONS=use_sigaltstack=0
  "LSAN_OPTIONS=suppressions='${here}/leaks.txt':print_suppressions=0"
  "TSAN_OPTIONS=suppressions='${here}/races.txt':halt_on_error=1")

# Compiled in every build so that it stays in step.
add_library(plain_threads OBJECT "${here}/plain_threads.cpp")
target_include_directories(plain_threads PRIVATE "${PROJECT_SOURCE_DIR}")
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  set_source_files_properties("${PROJECT_SOURCE_DIR}/octree/io/parallel.cpp"
    TARGET_DIRECTORY octavo_octree PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(octavo_octree PRIVATE "${here}/plain_threads.cpp")
endif()
