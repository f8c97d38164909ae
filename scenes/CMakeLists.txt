add_library(octavo_scenes STATIC
  camera.cpp
  cameras/camera_file.cpp
  cameras/colmap.cpp
  cameras/keyframes.cpp
  cameras/rigs.cpp
  cameras/transforms.cpp
  companion_file.cpp
  formats/binvox.cpp
  formats/las.cpp
  formats/laszip.cpp
  formats/ooc_svo.cpp
  formats/ply.cpp
  formats/ply_header.cpp
  formats/ply_rows.cpp
  formats/point_columns.cpp
  formats/point_text.cpp
  formats/stl.cpp
  formats/vox.cpp
  formats/vox_scene.cpp
  gltf/document.cpp
  gltf/encodings.cpp
  gltf/gltf.cpp
  gltf/instances.cpp
  gltf/materials.cpp
  gltf/mesh_reader.cpp
  gltf/primitive.cpp
  indexed_mesh.cpp
  inputs.cpp
  json.cpp
  mesh_normals.cpp
  obj/mtl.cpp
  obj/obj_block.cpp
  obj/obj_source.cpp
  point_list.cpp
  sponge.cpp
  terrain.cpp
  terrain_field.cpp
  text_blocks.cpp
  triangulate.cpp
  voxel_cubes.cpp
  words.cpp)
target_link_libraries(octavo_scenes
  PUBLIC octavo_octree nlohmann_json::nlohmann_json
  PRIVATE FastFloat::fast_float meshoptimizer::meshoptimizer draco::draco
          tinyobjloader::tinyobjloader_double ${CMAKE_DL_LIBS})
