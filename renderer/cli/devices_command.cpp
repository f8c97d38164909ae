#include <CLI/App.hpp>

#include "octree/base/error.h"
#include "octree/base/text/json.h"
#include "octree/base/units.h"
#include "renderer/cli/commands.h"
#include "renderer/device/discovery.h"

namespace octavo {
namespace {

void print_devices(bool as_json) {
  const std::vector<DeviceInfo> devices = list_devices();
  const size_t default_index = choose_device(devices, "").index;
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"index", device.index},
                    {"name", device.name},
                    {"type", device.kind_name()},
                    {"platform", device.platform},
                    {"driver", device.driver},
                    {"compute_units", device.compute_units},
                    {"memory_bytes", device.memory_bytes},
                    {"max_allocation_bytes", device.max_allocation_bytes},
                    {"default", device.index == default_index}});
    if (as_json) continue;
    fmt::print("{}: {} ({}, {}), {}, allocations up to {}{}\n", device.index, device.name,
               device.kind_name(), device.platform, format_bytes(device.memory_bytes),
               format_bytes(device.max_allocation_bytes),
               device.index == default_index ? ", the default" : "");
  }
  if (as_json) fmt::print("{}", json_text(list));
}

}  // namespace

void add_devices_command(CLI::App& app) {
  CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices");
  devices->footer("Examples:\n  octavo devices\n  octavo devices --json");
  const CLI::Option* json_flag = devices->add_flag("--json")->description("Print JSON");
  devices->callback([json_flag] { print_devices(json_flag->count() > 0); });
}

}  // namespace octavo
