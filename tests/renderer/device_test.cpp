#include "renderer/device/device.h"

#include <dlfcn.h>

#include <mutex>

#include "tests/support/rendering.h"
#include "tests/support/temp_folder.h"

namespace {

// This program's own OpenCL calls stand in front of the loader's, to enforce limits and inject the
// failures that PoCL never has.
struct Faults {
  size_t max_allocation_bytes = std::numeric_limits<size_t>::max();
  std::map<cl_mem, size_t> buffers;  // that are alive
  size_t most_allocated_bytes = 0;
  bool skips_rendering = false;
  std::string language_version;
  int launches_until_failure = -1;
  cl_int launch_failure = CL_MEM_OBJECT_ALLOCATION_FAILURE;
} faults;
std::mutex buffers_mutex;

template <typename Function>
Function* in_loader(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr,
                      cl_int* errcode_ret) {
  if (size > faults.max_allocation_bytes) {
    *errcode_ret = CL_INVALID_BUFFER_SIZE;
    return nullptr;
  }
  cl_mem buffer = in_loader<decltype(clCreateBuffer)>("clCreateBuffer")(context, flags, size,
                                                                        host_ptr, errcode_ret);
  if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0) return buffer;
  const std::scoped_lock lock(buffers_mutex);
  faults.buffers[buffer] = size;
  size_t total = 0;
  for (const auto& [one, bytes] : faults.buffers) total += bytes;
  faults.most_allocated_bytes = std::max(faults.most_allocated_bytes, total);
  clSetMemObjectDestructorCallback(
      buffer,
      [](cl_mem gone, void*) {
        const std::scoped_lock callback_lock(buffers_mutex);
        faults.buffers.erase(gone);
      },
      nullptr);
  return buffer;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void* param_value, size_t* param_value_size_ret) {
  const cl_int status = in_loader<decltype(clGetDeviceInfo)>("clGetDeviceInfo")(
      device, param_name, param_value_size, param_value, param_value_size_ret);
  if (param_name == CL_DEVICE_OPENCL_C_VERSION && param_value != nullptr)
    faults.language_version.copy(static_cast<char*>(param_value), param_value_size - 1);
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  if (faults.launches_until_failure >= 0 && faults.launches_until_failure-- == 0)
    return faults.launch_failure;
  if (faults.skips_rendering && work_dim == 1)
    return clEnqueueMarkerWithWaitList(command_queue, num_events_in_wait_list, event_wait_list,
                                       event);
  return in_loader<decltype(clEnqueueNDRangeKernel)>("clEnqueueNDRangeKernel")(
      command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
      num_events_in_wait_list, event_wait_list, event);
}
// NOLINTEND(readability-identifier-naming)

namespace octavo::test {
namespace {

using testing::HasSubstr;

class Device : public testing::Test {
 protected:
  void SetUp() override { faults = {}; }
  void TearDown() override { faults = {}; }

  ImageSettings settings_ = test_settings(Shading::kLit, 0, {640, 480});
  std::vector<Image> expected_ = render(busy_scene(), busy_views(), settings_, resident()).images;
};

DeviceInfo imagined(DeviceInfo::Kind kind, u64 memory_bytes, u64 max_allocation_bytes) {
  DeviceInfo device;
  device.kind = kind;
  device.name = device.kind_name();
  device.compute_units = 8;
  device.memory_bytes = memory_bytes;
  device.max_allocation_bytes = max_allocation_bytes;
  device.shares_host_memory = kind == DeviceInfo::Kind::kCpu;
  return device;
}

TEST_F(Device, AnAllocationCapThatIsNoPowerOfTwoIsKept) {
  DeviceInfo device = test_device();
  faults.max_allocation_bytes = device.max_allocation_bytes = 200'540'160 / 256;
  for (const RenderLimits& limits : {resident(), paged({})}) {
    const Rendered rendered = render(busy_scene(), busy_views(), settings_, limits, device);
    EXPECT_TRUE(rendered.images == expected_);
    EXPECT_EQ(rendered.stats.chunks,
              divide_up(busy_scene().header().address_space_bytes(), 512 * kKiB));
  }
}

TEST_F(Device, TheBudgetCoversEveryBuffer) {
  const Rendered rendered = render(busy_scene(), busy_views(), settings_, paged(6 * kMiB));
  EXPECT_TRUE(rendered.images == expected_);
  EXPECT_EQ(faults.most_allocated_bytes, rendered.stats.device_bytes);
  EXPECT_LE(faults.most_allocated_bytes, 6 * kMiB);
}

TEST_F(Device, AFailedAllocationLeadsToASmallerPool) {
  faults.max_allocation_bytes = 6 * kMiB;
  const Rendered rendered = render(busy_scene(), busy_views(), settings_);
  EXPECT_TRUE(rendered.images == expected_);
  EXPECT_TRUE(rendered.stats.is_paged);
}

TEST_F(Device, AnAllocationThatFailsLateLeadsToASmallerPool) {
  faults.launches_until_failure = 5;
  const Rendered rendered = render(busy_scene(), busy_views(), settings_);
  EXPECT_LT(faults.launches_until_failure, 0);
  EXPECT_TRUE(rendered.images == expected_);
  EXPECT_LT(rendered.stats.pool_bytes, busy_scene().header().address_space_bytes());
}

TEST_F(Device, OtherFailuresNameTheDeviceAndTheCall) {
  faults.launches_until_failure = 0;
  faults.launch_failure = CL_INVALID_COMMAND_QUEUE;
  EXPECT_THAT(
      error_of([&] { render(busy_scene(), busy_views(), settings_); }),
      HasSubstr(test_device().name + " failed in clEnqueueNDRangeKernel with OpenCL error -36"));
  faults.max_allocation_bytes = 0;
  EXPECT_THAT(error_of([&] { render(busy_scene(), busy_views(), settings_); }),
              HasSubstr("no memory to spare"));
}

TEST_F(Device, ADriverThatDrawsNothingIsCaughtAndNamed) {
  faults.skips_rendering = true;
  for (const RenderLimits& limits : {resident(), paged({})}) {
    EXPECT_THAT(error_of([&] { render(busy_scene(), busy_views(), settings_, limits); }),
                HasSubstr(test_device().driver + ") draws a known scene wrongly"));
  }
}

TEST_F(Device, OneBelowOpenClC12IsSkipped) {
  faults.language_version = "OpenCL C 1.1";
  EXPECT_THAT(error_of(list_devices), HasSubstr("no device for OpenCL C 1.2"));
  faults.language_version = "OpenCL C 2.0";
  EXPECT_EQ(error_of(list_devices), "no error");
}

TEST(DeviceChoice, HardwareThatTwoDriversExposeCountsOnce) {
  std::vector<DeviceInfo> devices;
  const auto add = [&](const char* platform, u32 vendor, std::optional<u32> bus) {
    DeviceInfo& device = devices.emplace_back(imagined(DeviceInfo::Kind::kGpu, kGiB, kGiB));
    device.index = devices.size() - 1;
    device.platform = platform;
    device.vendor = vendor;
    if (bus) device.pci_address = {0, *bus, 0, 0};
  };
  add("maker", 1, 10);
  add("maker", 1, 11);
  add("mesa", 1, 10);
  add("mesa", 1, 12);
  add("older", 1, {});
  add("older", 2, {});
  std::vector<size_t> chosen;
  for (const DeviceInfo& device : choose_devices(devices, "all")) chosen.push_back(device.index);
  EXPECT_THAT(chosen, testing::ElementsAre(0, 1, 3, 5));
  EXPECT_EQ(choose_devices(devices, "gpu", 2)[0].index, 0U);
}

TEST(DeviceChoice, AFailedKernelBuildSaysWhatToDoAndShowsTheLog) {
  EXPECT_THAT(
      error_of([] { return octavo::Device(test_device()).build_program({}, "no_such_type x;"); }),
      testing::AllOf(HasSubstr("choose another device"), HasSubstr("no_such_type")));
}

TEST(DeviceChoice, PrefersADiscreteGpuAndNeverFallsBack) {
  std::vector devices = {imagined(DeviceInfo::Kind::kCpu, 64 * kGiB, kGiB),
                         imagined(DeviceInfo::Kind::kGpu, 32 * kGiB, kGiB),
                         imagined(DeviceInfo::Kind::kGpu, 8 * kGiB, kGiB)};
  for (size_t index = 0; index < devices.size(); ++index) devices[index].index = index;
  devices[1].shares_host_memory = true;
  EXPECT_EQ(choose_device(devices, "").index, 2U);
  EXPECT_EQ(choose_device(devices, "cpu").index, 0U);
  EXPECT_EQ(choose_device(devices, "1").index, 1U);
  EXPECT_EQ(choose_device({devices[0]}, "").index, 0U);
  EXPECT_THAT(error_of([&] { choose_device({devices[0]}, "gpu"); }),
              HasSubstr("Install the GPU's OpenCL driver"));
}

TEST(DevicePlan, ThePoolTakesNearlyAllOfASmallDevice) {
  const DevicePlan gib(imagined(DeviceInfo::Kind::kCpu, kGiB, 256 * kMiB), {}, {},
                       850 * kMiB / PAGE_BYTES, 0);
  EXPECT_EQ(gib.pool.pool_bytes(), 850 * kMiB);
  EXPECT_EQ(gib.pool.chunk_count(), 4U);
  const DevicePlan apu(imagined(DeviceInfo::Kind::kGpu, 512 * kMiB, 200'540'160), {}, {},
                       400 * kMiB / PAGE_BYTES, 0);
  EXPECT_EQ(apu.pool.chunk_bytes, 128 * kMiB);
  EXPECT_EQ(apu.pool.pool_bytes(), 400 * kMiB);
}

TEST(DevicePlan, StaysInsideAnyBudgetForAnyFileAndImage) {
  Random random(1);
  const auto size = [&](double low_bits, double high_bits) {
    return static_cast<u64>(std::exp2(random.between(low_bits, high_bits)));
  };
  for (int round = 0; round < 20000; ++round) {
    const DeviceInfo device =
        imagined(round % 2 == 0 ? DeviceInfo::Kind::kCpu : DeviceInfo::Kind::kGpu, size(28, 38),
                 size(26, 35));
    RenderLimits limits;
    limits.device_bytes = size(21, 38);
    limits.chunk_bytes = size(18, 36);
    limits.host_bytes = size(24, 36);
    limits.expected_frames = size(0, 12);
    const auto any_settings = [&] {
      ImageSettings settings = test_settings(Shading::kLit, 1, {size(0, 14), size(0, 14)});
      settings.samples = static_cast<u32>(size(0, 10));
      settings.is_high_range = settings.has_gbuffer = settings.keeps_sums = random.whole(0, 2) == 0;
      return settings;
    };
    const u64 pages = size(0, 27);
    const u64 lighting_bytes = std::min(size(9, 26), *limits.device_bytes / 4);
    DevicePlan plan(device, limits, any_settings(), pages, lighting_bytes);
    if (round % 4 >= 2) {
      ASSERT_TRUE(plan.adapt(device, any_settings(), lighting_bytes)) << round;
    }
    ASSERT_LE(plan.frames.device_bytes(), plan.work_budget().device_bytes) << round;
    ASSERT_LE(plan.device_bytes(), std::min(*limits.device_bytes, device.memory_bytes)) << round;
    ASSERT_LE(plan.pool.chunk_count(), MAX_CHUNKS);
    ASSERT_LE(std::max({plan.pool.chunk_bytes, plan.pool.table_entries * sizeof(TableEntry),
                        u64{plan.frames.queue_paths} * sizeof(SavedPath),
                        plan.frames.frame_buffer_bytes()}),
              device.max_allocation_bytes)
        << round;
    ASSERT_TRUE(plan.pool.is_paged
                    ? plan.frames.queue_paths >= BLOCK_PIXELS && plan.pool.pool_pages > 0
                    : plan.pool.pool_pages == pages)
        << round;
  }
}

}  // namespace
}  // namespace octavo::test
