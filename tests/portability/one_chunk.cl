// The kernels as a GPU gets them, with every feature, for compilers that run without the program.
#define SHADING 3U
#define HAS_SURFACE 1
#define HAS_LOD 1
#define HAS_LIGHTS 1
#define HAS_LENS 1
#define QUERIES 0
#define LANES 1
#define CHUNK_PARAMETERS Chunk chunk0
#define STORE_CHUNKS(table, count) (table)[0] = chunk0;

#include "kernels/program.cl"
