// All kernels. The build replaces each #include by its file, and embeds the result.
#include "kernels/traverse/prelude.cl"
// After the prelude, which sets how all arithmetic is compiled.
#include "kernels/integrate/query.cl"
#include "kernels/integrate/render.cl"
#include "kernels/traverse/upload.cl"
