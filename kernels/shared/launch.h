// What the host and the kernels tell each other. Compiles as C++20 and as OpenCL C 1.2.
#ifndef OCTAVO_KERNELS_LAUNCH_H
#define OCTAVO_KERNELS_LAUNCH_H

// NOLINTBEGIN(modernize-*): OpenCL C has no modern C++

#include "kernels/shared/distortion.h"

#ifndef __OPENCL_VERSION__
namespace octavo {
#endif

// OpenCL guarantees 1024 bytes of kernel arguments. Chunks take all that the others leave.
#define MAX_CHUNKS 104U
#define CHUNK_TABLE_BYTES (MAX_CHUNKS * 8)

// Pixels are traced in square blocks, each with one beam.
#define BLOCK_SIDE 8U
#define BLOCK_PIXELS 64U
#define MAX_TILE_SLOTS 128U
#define TILE_SIDE_BITS 12U
#define MAX_TILE_SIDE ((1U << TILE_SIDE_BITS) - BLOCK_SIDE)

#define SHADING_NONE 0U
#define SHADING_FLAT 1U
#define SHADING_LIT 2U
#define SHADING_PATH 3U

OCTAVO_STRUCT(OctreeParameters) {
  Node root;
  u32 root_level;
  u32 records;  // of attributes.h
  u32 chunk_count;
  u32 chunk_shift;  // a chunk has 2^chunk_shift words
  u32 table_multiplier;
  u32 table_entries;  // a power of two
  u32 default_color;
  u32 channels;  // a bit for each that the file has
};

// An entry of the open-addressed table from pages to the slots of the pool.
#define NO_PAGE 0xFFFFFFFFU
OCTAVO_STRUCT(TableEntry) {
  u32 page;
  u32 used_in_round;
  u64 to_slot;  // XOR with it moves an index from the page to its slot
};

OCTAVO_FUNCTION u32 table_home(OctreeParameters parameters, u32 page) {
  return (u32)((u64)(page * parameters.table_multiplier) * parameters.table_entries >> 32);
}

// The frame buffer holds planes of whole tiles: colours, depths, the G-buffer, and sums of samples.
// A pixel of the G-buffer is two words: the voxel's colour with an alpha of 255, or 0; and the
// normal's components plus 1, times NORMAL_STEPS.
#define NO_PLANE 0xFFFFFFFFU
#define NORMAL_BITS 10U
#define NORMAL_STEPS 511

// Occlusion is blended over a square that begins OCCLUSION_LEAD pixels before a pixel.
#define OCCLUSION_SIDE 4U
#define OCCLUSION_LEAD 1U

// A rectangle of one frame, and with the lighting all that its pixels depend on. Lengths are in
// voxels. The ray of the point (x, y), in pixels from the frame's centre, starts at origin_cell +
// origin + x * origin_per_x + y * origin_per_y. Its direction is made likewise, and no component
// passes 1. Vectors have a fourth, unused element, so that each is one load.
OCTAVO_STRUCT(Tile) {
  float origin_cell[4];  // whole numbers
  float origin[4];
  float origin_per_x[4];
  float origin_per_y[4];
  float direction[4];
  float direction_per_x[4];
  float direction_per_y[4];
  float lod_eye[4];  // from the root's centre
  float lod_forward[4];
  // A cell is drawn as a leaf if its children are smaller than lod_size + lod_size_per_depth *
  // depth.
  float lod_size;
  float lod_size_per_depth;
  u32 widest_leaf_shift;  // no cell wider than 2 to this power is drawn as a leaf; 2 at full detail
  float last_time;        // all rays have left the grid by then
  float depth_at_origin;  // depths are in the input's units
  float depth_per_t;
  float frame_centre[2];
  u32 corner[2];
  u32 size[2];
  u32 color_plane;  // where each starts, in words
  u32 depth_plane;
  u32 gbuffer_plane;
  u32 film_plane;  // the sums of all samples, for a film that will get more
  // Many samples are taken in passes, which keeps launches short. A pass may draw a pixel twice, so
  // it does not overwrite the sums that it starts from.
  u32 earlier_sums_plane;
  u32 sums_plane;
  u32 first_sample;
  u32 end_sample;
  u32 samples;
  u32 seed;
  Distortion distortion;
  u32 has_beams;
  u32 blends_occlusion;
}
__attribute__((aligned(16)));

// One launch resumes the suspended paths, then starts the pixels of some blocks. Those are numbered
// through all slots, so they may be of several tiles.
OCTAVO_STRUCT(Round) {
  u32 number;
  u32 resumed_paths;
  u32 blocks_per_slot;
  u32 first_block;
  u32 block_count;
  u32 room_for_new_paths;
};

// What a block's beam leaves for its pixels.
OCTAVO_STRUCT(BlockStart) {
  float earliest;  // no ray meets anything sooner
  u32 pixel;       // the first
}
__attribute__((aligned(8)));

// How many blocks the beams have listed at each end of the launch, and how many runs of tasks are
// taken. All are 0 between launches.
OCTAVO_STRUCT(BlockCounts) {
  u32 hard;
  u32 easy;
  u32 runs_taken;
};

#define TASKS_PER_RUN 128U

// What a launch leaves for the host. A request that another displaces is made again next round.
#define REQUEST_BITS 12U
OCTAVO_STRUCT(Feedback) {
  u32 suspended_paths;
  u32 new_paths;  // if past the room for them, some were dropped and their blocks must start again
  u32 is_tile_waiting[MAX_TILE_SLOTS];
  u32 requests[1U << REQUEST_BITS];  // page + 1, or 0
};

#define UPLOAD_ITEMS_PER_PAGE (PAGE_WORDS / 8)

// A ray that waits for a page. It holds global indices only, so pages may move meanwhile.
OCTAVO_STRUCT(SavedRay) {
  float cell[3];
  float rate[3];
  float time_at_cell[3];
  float lagging_velocity[3];
  float lagging_offset[3];
  float position[3];
  float t;
  u32 mask[2];
  u32 link_and_slab[2];
  u32 shift;
};

// All that a pixel needs to go on in a later launch.
OCTAVO_STRUCT(SavedPath) {
  SavedRay ray;
  float earliest;
  u32 pixel;
  u32 counters;  // the sample, the bounces and the kind of ray
  float sums[4];
  // Flat shading and depth need no more.
  float throughput[3];
  float normal[3];
};

// A ray of a query starts at cell + offset. No component of its direction passes 1.
OCTAVO_STRUCT(RayQuery) {
  float cell[3];
  float offset[3];
  float direction[3];
};

#define ANSWER_MISSED (-1.0F)
#define ANSWER_WAITING (-2.0F)
OCTAVO_STRUCT(RayAnswer) {
  float t;       // or one of the two above
  u32 voxel[3];  // the axis of the face that was entered is in the top two bits of the first
};

#ifndef __OPENCL_VERSION__
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
