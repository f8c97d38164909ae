#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "kernels/shared/types.h"

namespace octavo {

using Path = std::filesystem::path;

template <typename T>
std::span<const u8> bytes_of(std::span<const T> items) {
  return {reinterpret_cast<const u8*>(items.data()), items.size_bytes()};
}
template <typename T>
std::span<u8> writable_bytes_of(std::span<T> items) {
  return {reinterpret_cast<u8*>(items.data()), items.size_bytes()};
}
template <typename T>
std::span<const u8> object_bytes(const T& object) {
  return bytes_of(std::span<const T>(&object, 1));
}
template <typename T>
std::span<u8> writable_object_bytes(T& object) {
  return writable_bytes_of(std::span<T>(&object, 1));
}

/// An open file, read and written by position, from any thread. Failures throw an Error that names
/// the file.
class File {
 public:
  static File open(const Path& path);
  /// A file without a name, which goes away with the process however that ends.
  static File temporary(const Path& directory);
  /// The same in RAM, for small files. Messages call it `name`.
  static File in_memory(const char* name);

  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] u64 size() const;

  /// Fills `bytes`, or less of it at the end of the file. Returns the count.
  [[nodiscard]] size_t read_some(u64 position, std::span<u8> bytes) const;
  void read(u64 position, std::span<u8> bytes) const;
  void write(u64 position, std::span<const u8> bytes) const;
  /// A hint that a range is final. It does not wait for the disk.
  void start_write_back(u64 begin, u64 end) const;

 private:
  int descriptor_;
  std::string name_;
};

/// Throws "cannot ACTION NAME: " and the text of errno.
[[noreturn]] void throw_system_error(std::string_view action, std::string_view name);

/// The extension with its dot, in lower case.
std::string extension_of(const Path& path);

/// ASCII letters only, as in file names and keywords.
std::string lower_case(std::string_view text);

}  // namespace octavo
