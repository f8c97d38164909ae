// First hits of rays that the caller gives, at full detail.

#if !PAGED
__kernel void answer_queries(SPACE_PARAMETERS, const __global RayQuery* restrict queries,
                             __global RayAnswer* restrict answers, const u32 count) {
  OPEN_SPACE(0, false);
  const u32 index = get_global_id(0);
  if (index >= count) return;
  const __global RayQuery* query = &queries[index];
  const Ray ray = make_ray(&space, vload3(0, query->cell), vload3(0, query->offset),
                           vload3(0, query->direction));
  const Detail full_detail = {0, 2, 0, 0};
  Walk walk;
  Hit hit;
  uint4 answer = (uint4)(as_uint(-1.0f), 0, 0, 0);
  if (start_walk(&space, &ray, 0, &walk) &&
      trace(&space, &full_detail, &ray, false, &walk, &hit) == HIT) {
    const float3 low_corner = hit.corner + max(-ray.signs, 0.0f);
    const float3 voxel = from_root_centre(&space, ray.signs, low_corner) + half_root_size(&space);
    answer = (uint4)(as_uint(hit.t), convert_uint3(voxel));
    answer.y |= hit.axis << 30;
  }
  ((__global uint4*)answers)[index] = answer;
}
#endif
