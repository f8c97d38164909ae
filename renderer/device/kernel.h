// Binds kernel arguments by the names in kernels/shared/arguments.h.
#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

#include "kernels/shared/arguments.h"
#include "renderer/device/opencl.h"

namespace octavo {

struct Parameter {
  std::string_view name;
  size_t bytes;
};

#define OCTAVO_VALUE(type, name) \
  Parameter { #name, sizeof(type) }
#define OCTAVO_POINTER(type, name) \
  Parameter { #name, sizeof(u64) }
inline constexpr std::array kOctreeParameters = {OCTREE_ARGUMENTS(OCTAVO_VALUE, OCTAVO_POINTER)};
inline constexpr std::array kPagingParameters = {PAGING_ARGUMENTS(OCTAVO_VALUE, OCTAVO_POINTER)};
inline constexpr std::array kUploadParameters = {UPLOAD_ARGUMENTS(OCTAVO_VALUE, OCTAVO_POINTER)};
inline constexpr std::array kBeamParameters = {BEAM_ARGUMENTS(OCTAVO_VALUE, OCTAVO_POINTER)};
inline constexpr std::array kRenderParameters = {RENDER_ARGUMENTS(OCTAVO_VALUE, OCTAVO_POINTER)};
inline constexpr std::array kBlendParameters = {BLEND_ARGUMENTS(OCTAVO_VALUE, OCTAVO_POINTER)};
inline constexpr std::array kQueryParameters = {QUERY_ARGUMENTS(OCTAVO_VALUE, OCTAVO_POINTER)};
#undef OCTAVO_VALUE
#undef OCTAVO_POINTER

/// With each padded as a pointer is.
template <size_t kCount>
constexpr size_t parameter_bytes(const std::array<Parameter, kCount>& parameters) {
  size_t sum = 0;
  for (const Parameter& parameter : parameters) sum += (parameter.bytes + 7) / 8 * 8;
  return sum;
}

/// A kernel whose arguments from `first` on are those of `kParameters`.
template <const auto& kParameters>
// NOLINTNEXTLINE(bugprone-exception-escape): the bindings throw if releasing a kernel fails
class Kernel : public cl::Kernel {
  static constexpr size_t kGuaranteedBytes = 1024;  // CL_DEVICE_MAX_PARAMETER_SIZE
  static_assert(size_t{MAX_CHUNKS} * sizeof(u64) + parameter_bytes(kOctreeParameters) +
                    parameter_bytes(kPagingParameters) + parameter_bytes(kParameters) <=
                kGuaranteedBytes);

 public:
  /// A name that is not in the list does not compile.
  struct Name {
    consteval Name(const char* name) {  // NOLINT(google-explicit-constructor)
      while (kParameters.at(index).name != name) ++index;
    }
    u32 index = 0;
  };

  Kernel() = default;
  Kernel(const cl::Kernel& kernel, u32 first) : cl::Kernel(kernel), first_(first) {}

  /// The driver refuses a value of another size than its parameter's.
  template <typename Value>
  void set(Name name, const Value& value) {
    setArg(first_ + name.index, value);
  }
  /// The index of the argument after these.
  [[nodiscard]] u32 end() const { return first_ + static_cast<u32>(kParameters.size()); }

 private:
  u32 first_ = 0;
};

}  // namespace octavo
