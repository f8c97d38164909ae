#include "octree/base/io/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "octree/base/error.h"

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

constexpr std::string_view kHiddenPrefix = ".octavo-";
constexpr size_t kHiddenDigits = 16;

Path unfinished_path_beside(const Path& path) {
  return path.parent_path() / fmt::format("{}{:0{}x}", kHiddenPrefix, random_bits(), kHiddenDigits);
}

// A file with a hidden name is locked for as long as its process lives.
bool try_lock(int descriptor) { return flock(descriptor, LOCK_EX | LOCK_NB) == 0; }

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
    try_lock(descriptor);
    name_ = Name::kHidden;
    replace_unfinished_name(nullptr, unfinished_path_.c_str());
  }
  return {descriptor, given_path.string()};
}

File OutputFile::open_folder() const {
  return {open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC), ""};
}

OutputFile::~OutputFile() {
  if (name_ == Name::kHidden) unlink(unfinished_path_.c_str());
  if (name_ == Name::kFinalUntilRollback) unlink(path_.c_str());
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
}

// Only a rename can replace a file, so one that is in the way takes a hidden name first.
void OutputFile::link() {
  if (name_ != Name::kNone) return;
  const std::string self = fmt::format("/proc/self/fd/{}", file_.descriptor());
  const auto link_as = [&](const Path& path) {
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (link_as(path_)) {
    name_ = Name::kFinalUntilRollback;
    return;
  }
  if (errno != EEXIST) throw_system_error("write", file_.name());
  try_lock(file_.descriptor());
  replace_unfinished_name(nullptr, unfinished_path_.c_str());
  if (!link_as(unfinished_path_)) throw_system_error("write", file_.name());
  name_ = Name::kHidden;
}

// All waiting for the disk comes before or after the moment in which files have hidden names.
void OutputFile::commit_all(std::span<OutputFile* const> files, bool syncs_names) {
  for (OutputFile* file : files) file->sync();
  for (OutputFile* file : files) file->link();
  for (OutputFile* file : files) {
    if (file->name_ == Name::kHidden &&
        rename(file->unfinished_path_.c_str(), file->path_.c_str()) != 0)
      throw_system_error("write", file->file_.name());
    file->name_ = Name::kFinal;
  }
  if (!syncs_names) return;
  // The files are in place by now, so a folder that cannot be synced is no failure.
  for (const OutputFile* file : files) {
    if (const File folder = file->open_folder(); folder.descriptor() >= 0)
      fsync(folder.descriptor());
  }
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

void OutputFile::remove_abandoned(const Path& folder) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kHiddenPrefix) || name.size() != kHiddenPrefix.size() + kHiddenDigits ||
        name.find_first_not_of("0123456789abcdef", kHiddenPrefix.size()) != std::string::npos)
      continue;
    const File file(open(entry.path().c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW), name);
    if (file.descriptor() >= 0 && try_lock(file.descriptor())) unlink(entry.path().c_str());
  }
}

}  // namespace octavo
