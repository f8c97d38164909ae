add_library(octavo_library SHARED bridge.cpp builder.cpp jobs.cpp octree.cpp renderer.cpp)
add_library(octavo::octavo ALIAS octavo_library)
set_target_properties(octavo_library PROPERTIES
  OUTPUT_NAME octavo
  EXPORT_NAME octavo
  DEFINE_SYMBOL OCTAVO_BUILDING_LIBRARY
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(octavo_library PUBLIC cxx_std_20)
target_include_directories(octavo_library PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_link_libraries(octavo_library PRIVATE octavo_renderer)
target_link_options(octavo_library PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
