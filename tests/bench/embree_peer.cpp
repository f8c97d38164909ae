#include <embree3/rtcore.h>

#include <numeric>

#include "tests/bench/peers.h"

namespace octavo::bench {
namespace {

float distance_in(RTCScene scene, const PeerRay& ray) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  RTCRayHit query{};
  query.ray = {ray.origin[0],
               ray.origin[1],
               ray.origin[2],
               0,
               ray.direction[0],
               ray.direction[1],
               ray.direction[2],
               0,
               std::numeric_limits<float>::infinity(),
               ~0U,
               0,
               0};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene, &context, &query);
  return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? -1 : query.ray.tfar;
}

}  // namespace

PeerTracer make_embree_tracer(const std::vector<glm::vec3>& corners) {
  const std::shared_ptr<RTCDeviceTy> device(rtcNewDevice(nullptr), rtcReleaseDevice);
  const std::shared_ptr<RTCSceneTy> scene(rtcNewScene(device.get()), rtcReleaseScene);
  const std::shared_ptr<RTCGeometryTy> mesh(
      rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_TRIANGLE), rtcReleaseGeometry);
  auto* vertices = static_cast<glm::vec3*>(rtcSetNewGeometryBuffer(
      mesh.get(), RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(glm::vec3), corners.size()));
  auto* indices = static_cast<u32*>(rtcSetNewGeometryBuffer(
      mesh.get(), RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(u32), corners.size() / 3));
  if (vertices == nullptr || indices == nullptr) throw Error("Embree could not hold the mesh");
  std::copy(corners.begin(), corners.end(), vertices);
  std::iota(indices, indices + corners.size(), 0);
  rtcCommitGeometry(mesh.get());
  rtcAttachGeometry(scene.get(), mesh.get());
  rtcCommitScene(scene.get());
  return [scene](auto rays, auto distances) {
    return time_on_all_cores(rays, distances, [&] {
      return [&](const PeerRay& ray) { return distance_in(scene.get(), ray); };
    });
  };
}

}  // namespace octavo::bench
