add_library(octavo_scenes STATIC
  camera.cpp
  cameras/camera_file.cpp
  cameras/colmap.cpp
  cameras/keyframes.cpp
  cameras/rigs.cpp
  cameras/transforms.cpp
  companion_file.cpp
  indexed_mesh.cpp
  inputs.cpp
  json.cpp
  obj/mtl.cpp
  obj/obj_block.cpp
  obj/obj_source.cpp
  sponge.cpp
  terrain.cpp
  terrain_field.cpp
  text_blocks.cpp
  triangulate.cpp)
target_link_libraries(octavo_scenes
  PUBLIC octavo_octree nlohmann_json::nlohmann_json
  PRIVATE FastFloat::fast_float tinyobjloader::tinyobjloader_double)
