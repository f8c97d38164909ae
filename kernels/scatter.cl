// Pages reach the device in one transfer, which is several times as fast as one for each.

#if PAGED
// SCATTER_ITEMS_PER_PAGE work-items copy each staged page to its slot of the pool.
__kernel void scatter_pages(SPACE_PARAMETERS, const __global ulong8* staged,
                            const __global u32* slots, const u32 page_count) {
  OPEN_SPACE(0, false);
  const u32 index = item_index();
  if (index / SCATTER_ITEMS_PER_PAGE >= page_count) return;
  __global u64* page =
      pool_word(&space, (u64)slots[index / SCATTER_ITEMS_PER_PAGE] << PAGE_SHIFT, 0);
  ((__global ulong8*)page)[index % SCATTER_ITEMS_PER_PAGE] = staged[index];
}
#endif
