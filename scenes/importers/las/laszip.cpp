#include "scenes/importers/las/laszip.h"

#include <dlfcn.h>

#include "octree/base/error.h"

namespace octavo {
namespace {

void* create() {
  void* reader = nullptr;
  if (call_laszip("laszip_create", &reader) != 0) throw std::bad_alloc();
  return reader;
}

void destroy(void* reader) {
  call_laszip("laszip_close_reader", reader);
  call_laszip("laszip_destroy", reader);
}

}  // namespace

void* laszip_function(const char* name) {
  static const char* const kChosen = std::getenv("OCTAVO_LASZIP");
  static void* const kLibrary = dlopen(kChosen != nullptr ? kChosen : "liblaszip.so.8", RTLD_NOW);
  void* function = kLibrary != nullptr ? dlsym(kLibrary, name) : nullptr;
  if (function != nullptr) return function;
  throw Error(
      "LAZ files need LASzip 3{}: install your system's liblaszip8, or conda-forge's laszip and "
      "set OCTAVO_LASZIP to its lib/liblaszip.so. Or decompress the file to .las",
      kChosen != nullptr ? fmt::format(", and {} is not that", kChosen) : "");
}

LazReader::LazReader(Path path)
    : path_(std::move(path)),
      reader_(create(), destroy),
      read_point_(reinterpret_cast<int (*)(void*)>(laszip_function("laszip_read_point"))) {
  int is_compressed = 0;
  // After a damaged header, destroying the reader would free pointers that LASzip never set.
  void* const reader = reader_.release();
  check(reader, call_laszip("laszip_open_reader", reader, path_.c_str(), &is_compressed));
  reader_.reset(reader);
  check(reader_.get(), call_laszip("laszip_get_point_pointer", reader_.get(), &record_));
}

const LazReader::Record& LazReader::read(u64 index) {
  if (index != next_)
    check(reader_.get(),
          call_laszip("laszip_seek_point", reader_.get(), static_cast<std::int64_t>(index)));
  check(reader_.get(), read_point_(reader_.get()));
  next_ = index + 1;
  return *record_;
}

void LazReader::check(void* reader, int code) const {
  if (code == 0) return;
  char* message = nullptr;
  call_laszip("laszip_get_error", reader, &message);
  throw Error("{} is damaged or cut short: LASzip failed at {:.200}", path_.string(),
              message != nullptr ? message : "it");
}

}  // namespace octavo
