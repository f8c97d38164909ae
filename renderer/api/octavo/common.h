// Errors, settings and arrays. Include <octavo/octavo.h>.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)

namespace octavo::v1 {

using Vector = std::array<double, 3>;
using Color = std::array<std::uint8_t, 3>;  // sRGB

enum class Axis { kX, kY, kZ };

/// Such as "0.1.0".
std::string_view version();

// What is thrown. Each message names the cause, and is fit to show to a user.

/// A file, an array or a setting is wrong. The same call will fail again.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};
/// The disk, the memory, the device or its driver failed. The same call may work later, or
/// elsewhere.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};
/// The call's stop token was set.
struct Cancelled : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A number, a list of numbers, or text as it would be typed on the command line.
struct SettingValue : std::variant<double, std::vector<double>, std::string> {
  SettingValue() = default;
  // NOLINTBEGIN(google-explicit-constructor): settings are written as {{"samples", 4}}
  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
  SettingValue(Number number) : variant(static_cast<double>(number)) {}
  SettingValue(std::initializer_list<double> numbers) : variant(std::vector(numbers)) {}
  SettingValue(std::vector<double> numbers) : variant(std::move(numbers)) {}
  SettingValue(const Vector& numbers) : SettingValue({numbers[0], numbers[1], numbers[2]}) {}
  SettingValue(const char* text) : variant(std::string(text)) {}
  SettingValue(std::string text) : variant(std::move(text)) {}
  SettingValue(const std::filesystem::path& path) : variant(path.string()) {}
  // NOLINTEND(google-explicit-constructor)
};

/// By the names of the command line's options, without the dashes. Where a struct has both, one of
/// its own members prevails. Settings that a call has no use for are checked, and have no effect.
using Settings = std::map<std::string, SettingValue>;

/// Hears about long work, from any thread but one call at a time. Throwing cancels the work.
struct Listener {
  /// Without it, warnings go to stderr.
  std::function<void(std::string_view message)> warning{};
  /// `share` runs from 0 to 1 in each phase.
  std::function<void(std::string_view phase, double share)> progress{};
};

/// Rows of three numbers in the caller's memory. Strides are in bytes, and may be 0 or negative.
struct ArrayView {
  enum class Type { kUint8, kUint16, kInt32, kUint32, kInt64, kUint64, kFloat, kDouble };

  ArrayView() = default;
  template <typename Number>
  ArrayView(const Number* first, std::size_t row_count,
            std::ptrdiff_t row_bytes = 3 * sizeof(Number),
            std::ptrdiff_t column_bytes = sizeof(Number))
      : data(first),
        type(type_of<Number>()),
        rows(row_count),
        row_stride(row_bytes),
        column_stride(column_bytes) {}

  const void* data = nullptr;
  Type type = Type::kDouble;
  std::size_t rows = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 0;

 private:
  template <typename Number>
  static constexpr Type type_of() {
    constexpr bool kIsWide = sizeof(Number) == 8;
    static_assert(std::is_arithmetic_v<Number> && sizeof(Number) <= 8 &&
                  (sizeof(Number) >= 4 || std::is_unsigned_v<Number>));
    if (std::is_floating_point_v<Number>) return kIsWide ? Type::kDouble : Type::kFloat;
    if (sizeof(Number) < 4) return sizeof(Number) == 1 ? Type::kUint8 : Type::kUint16;
    if (std::is_signed_v<Number>) return kIsWide ? Type::kInt64 : Type::kInt32;
    return kIsWide ? Type::kUint64 : Type::kUint32;
  }
};

}  // namespace octavo::v1

#pragma GCC visibility pop
