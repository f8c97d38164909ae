#include "renderer/session/session.h"

namespace octavo {
namespace {

constexpr u32 kQueryGroupsPerUnit = 16;

cl::Program checked_program(const Context& context, const Variant& variant,
                            const Session::ProgramCheck& check) {
  cl::Program program = context.build_program(variant);
  check(context, program);
  return program;
}

}  // namespace

Session::Session(const DeviceInfo& device, const DevicePlan& device_plan,
                 const ImageSettings& settings, const LightingData& lighting,
                 const OctreeFile& file, const ProgramCheck& check)
    : plan(device_plan),
      max_allocation_bytes(device.max_allocation_bytes),
      context(device),
      program(
          checked_program(context,
                          {plan.is_paged, static_cast<u32>(settings.kernel_shading()),
                           settings.lod_pixels > 0, lighting.has_lights(), settings.has_distortion},
                          check)),
      device_seconds(since_start.seconds()),
      pool(context, plan, program, file),
      loop(context, plan, program, lighting, pool) {}

void Session::trace(std::span<const RayQuery> rays, std::span<RayAnswer> answers) {
  const size_t batch = std::min({u64{rays.size()}, max_allocation_bytes / sizeof(RayQuery),
                                 u64{plan.first_launch_blocks} * BLOCK_PIXELS * 4});
  const cl::Buffer query_buffer = context.allocate(batch * sizeof(RayQuery));
  const cl::Buffer answer_buffer = context.allocate(batch * sizeof(RayAnswer));
  const cl::Buffer runs_taken = context.allocate(sizeof(u32));
  cl::Kernel kernel(program, "answer_queries");
  const u32 argument = pool.bind(kernel, true);
  kernel.setArg(argument, query_buffer);
  kernel.setArg(argument + 1, answer_buffer);
  kernel.setArg(argument + 3, runs_taken);
  for (size_t first = 0; first < rays.size(); first += batch) {
    const size_t count = std::min(batch, rays.size() - first);
    context.queue.enqueueWriteBuffer(query_buffer, CL_TRUE, 0, count * sizeof(RayQuery),
                                     &rays[first]);
    context.queue.enqueueFillBuffer(runs_taken, u32{0}, 0, sizeof(u32));
    kernel.setArg(argument + 2, static_cast<u32>(count));
    const cl::Event event = context.launch_tasks(kernel, count, kQueryGroupsPerUnit);
    context.queue.enqueueReadBuffer(answer_buffer, CL_TRUE, 0, count * sizeof(RayAnswer),
                                    &answers[first]);
    stats.kernel_seconds += seconds_of(event);
  }
}

bool is_out_of_memory(const cl::Error& failure) {
  return failure.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
         failure.err() == CL_OUT_OF_RESOURCES || failure.err() == CL_OUT_OF_HOST_MEMORY ||
         failure.err() == CL_INVALID_BUFFER_SIZE ||
         failure.err() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

}  // namespace octavo
