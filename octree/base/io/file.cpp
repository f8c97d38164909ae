#include "octree/base/io/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "octree/base/error.h"

namespace octavo {

File File::open(const Path& path) {
  // Without O_NONBLOCK, a named pipe would wait for a writer before it could be refused.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw_system_error("open", path.string());
  File file(descriptor, path.string());
  if (!std::filesystem::is_regular_file(path)) {
    throw Error("cannot read {}: it is not a regular file", file.name());
  }
  return file;
}

File File::temporary(const Path& directory) {
  const std::string name = "a temporary file in " + directory.string();
  std::string pattern = (directory / ".octavo-XXXXXX").string();
  const int descriptor = mkostemp(pattern.data(), O_CLOEXEC);
  if (descriptor < 0) throw_system_error("create", name);
  unlink(pattern.c_str());
  return {descriptor, name};
}

File File::in_memory(const char* name) {
  const int descriptor = memfd_create(name, MFD_CLOEXEC);
  if (descriptor < 0) throw_system_error("create", name);
  return {descriptor, name};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

u64 File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw_system_error("read", name_);
  return static_cast<u64>(status.st_size);
}

size_t File::read_some(u64 position, std::span<u8> bytes) const {
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = pread(descriptor_, bytes.data() + done, bytes.size() - done,
                                static_cast<off_t>(position + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error("read", name_);
    if (count > 0) done += static_cast<size_t>(count);
  }
  return done;
}

void File::read(u64 position, std::span<u8> bytes) const {
  if (read_some(position, bytes) < bytes.size()) {
    throw Error("{} ends before byte {}", name_, position + bytes.size());
  }
}

void File::write(u64 position, std::span<const u8> bytes) const {
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                                 static_cast<off_t>(position + done));
    if (count < 0 && errno != EINTR) throw_system_error("write", name_);
    if (count > 0) done += static_cast<size_t>(count);
  }
}

void File::start_write_back(u64 begin, u64 end) const {
  sync_file_range(descriptor_, static_cast<off_t>(begin), static_cast<off_t>(end - begin),
                  SYNC_FILE_RANGE_WRITE);
}

void throw_system_error(std::string_view action, std::string_view name) {
  constexpr std::array kOfBadPaths = {ENOENT, ENOTDIR, EISDIR, EEXIST, EACCES,
                                      EPERM,  EROFS,   ELOOP,  ENXIO,  ENAMETOOLONG};
  const int code = errno;
  const std::string message =
      fmt::format("cannot {} {}: {}", action, name, std::generic_category().message(code));
  if (std::find(kOfBadPaths.begin(), kOfBadPaths.end(), code) != kOfBadPaths.end())
    throw Error("{}", message);
  throw SystemFailure("{}", message);
}

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace octavo
