// Pages reach the device in one transfer, which is several times as fast as one for each.
#pragma once

#include "kernels/traverse/mapping.cl"
#include "kernels/traverse/tasks.cl"

#if PAGED
// UPLOAD_ITEMS_PER_PAGE work-items copy each page from the staging buffer to its slot of the pool.
__kernel void upload_pages(OCTREE_PARAMETERS, PARAMETERS(UPLOAD_ARGUMENTS)) {
  OPEN_OCTREE(0, false);
  const u32 index = item_index();
  if (index / UPLOAD_ITEMS_PER_PAGE >= page_count) return;
  __global u64* page =
      pool_word(&octree, (u64)slots[index / UPLOAD_ITEMS_PER_PAGE] << PAGE_SHIFT, 0);
  ((__global ulong8*)page)[index % UPLOAD_ITEMS_PER_PAGE] = staged[index];
}
#endif
