#include "octree/io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "octree/error.h"

namespace octavo {
namespace {

// A fixed table, because a signal handler may take no lock.
std::array<std::atomic<const char*>, 1024> unfinished_names;

void replace_unfinished_name(const char* from, const char* to) {
  for (auto& entry : unfinished_names) {
    const char* expected = from;
    if (entry.load() == from && entry.compare_exchange_strong(expected, to)) return;
  }
}

// Follows symbolic links, so that the link stays and its target is replaced.
Path resolve(const Path& path) {
  std::error_code failure;
  Path resolved =
      std::filesystem::weakly_canonical(std::filesystem::current_path() / path, failure);
  if (failure) throw Error("cannot write {}: {}", path.string(), failure.message());
  if (std::filesystem::exists(resolved) && !std::filesystem::is_regular_file(resolved)) {
    throw Error("cannot write {}: it is not a regular file", path.string());
  }
  return resolved;
}

u64 random_bits() {
  thread_local std::mt19937_64 random(u64{std::random_device()()} << 32 | std::random_device()());
  return random();
}

Path unfinished_path_beside(const Path& path) {
  return path.parent_path() / fmt::format(".octavo-{:016x}", random_bits());
}

}  // namespace

OutputFile::OutputFile(const Path& path)
    : path_(resolve(path)), unfinished_path_(unfinished_path_beside(path_)), file_(create(path)) {}

File OutputFile::create(const Path& given_path) {
  // A nameless file gets its name through /proc, which a chroot may lack.
  static const bool has_proc = access("/proc/self/fd", X_OK) == 0;
  int descriptor =
      has_proc ? open(path_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
  if (descriptor < 0) {
    descriptor = open(unfinished_path_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0) throw_system_error("write", given_path.string());
    has_name_ = true;
    replace_unfinished_name(nullptr, unfinished_path_.c_str());
  }
  return {descriptor, given_path.string()};
}

File OutputFile::open_folder() const {
  return {open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC), ""};
}

OutputFile::~OutputFile() {
  if (has_name_) unlink(unfinished_path_.c_str());
  replace_unfinished_name(unfinished_path_.c_str(), nullptr);
}

void OutputFile::append(std::span<const u8> bytes) {
  file_.write(size_, bytes);
  size_ += bytes.size();
}

void OutputFile::sync() {
  // A private file must not become public by being replaced.
  struct stat earlier {};
  if (stat(path_.c_str(), &earlier) == 0) fchmod(file_.descriptor(), earlier.st_mode & 0777U);
  if (fsync(file_.descriptor()) != 0) throw_system_error("write", file_.name());

  if (!has_name_) {
    replace_unfinished_name(nullptr, unfinished_path_.c_str());
    const std::string self = fmt::format("/proc/self/fd/{}", file_.descriptor());
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, unfinished_path_.c_str(), AT_SYMLINK_FOLLOW) !=
        0) {
      throw_system_error("write", file_.name());
    }
    has_name_ = true;
  }
  is_synced_ = true;
}

void OutputFile::commit(bool syncs_name) {
  if (!is_synced_) sync();
  if (rename(unfinished_path_.c_str(), path_.c_str()) != 0) {
    throw_system_error("write", file_.name());
  }
  has_name_ = false;

  if (!syncs_name) return;
  // The file is in place by now, so a folder that cannot be synced is no failure.
  const File folder = open_folder();
  if (folder.descriptor() >= 0) fsync(folder.descriptor());
}

// The claim is a lock on a byte of the folder, so it leaves nothing behind. A folder takes only
// shared locks: each job sets one, and looks for another's. Two that see each other both step back.
void OutputFile::claim() {
  constexpr int kAttempts = 6;
  const File& folder = claim_.emplace(open_folder());
  const auto lock = [&](int command, short type) {
    struct flock range {};
    range.l_type = type;
    range.l_start = static_cast<off_t>(std::filesystem::hash_value(path_.filename()) >> 2);
    range.l_len = 1;
    return fcntl(folder.descriptor(), command, &range) == 0 ? range.l_type : short{F_UNLCK};
  };
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    lock(F_OFD_SETLK, F_RDLCK);
    if (lock(F_OFD_GETLK, F_WRLCK) == F_UNLCK) return;
    lock(F_OFD_SETLK, F_UNLCK);
    std::this_thread::sleep_for(std::chrono::microseconds(random_bits() % 10'000));
  }
  throw Error("another job is writing {}: wait for it, or choose another name", file_.name());
}

void OutputFile::refuse_to_replace(std::span<const Path> inputs) const {
  for (const Path& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, path_, absent)) {
      throw Error("the output {} would overwrite the input {}", file_.name(), input.string());
    }
  }
}

void OutputFile::refuse_to_replace_other_than(std::string_view kind,
                                              std::span<const u8> start) const {
  if (!std::filesystem::exists(path_)) return;
  std::vector<u8> found(start.size());
  found.resize(File::open(path_).read_some(0, found));
  if (!std::equal(found.begin(), found.end(), start.begin()))
    throw Error("{} is not {}, and would be lost: choose another name, or remove it", file_.name(),
                kind);
}

void OutputFile::remove_unfinished() {
  for (const auto& entry : unfinished_names) {
    if (const char* name = entry.load()) unlink(name);
  }
}

}  // namespace octavo
