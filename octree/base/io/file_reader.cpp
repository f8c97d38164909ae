#include "octree/base/io/file_reader.h"

#include "octree/base/error.h"

namespace octavo {

// From a multiple of the buffer's size, which serves walks in both directions.
void FileReader::fill(size_t count) {
  if (count > bytes_left()) throw Error("{} is cut short: it ends at byte {}", file_.name(), size_);
  start_ = position - position % buffer_bytes_;
  buffer_.resize(
      std::max<u64>(std::min<u64>(buffer_bytes_, size_ - start_), position - start_ + count));
  file_.read(start_, buffer_);
}

std::string FileReader::take_line(bool only_cr) {
  constexpr size_t kMaxLineBytes = size_t{1} << 16;
  std::string line;
  while (bytes_left() > 0) {
    const char letter = take<char>();
    if (letter == '\r' && !only_cr && bytes_left() > 0 && take<char>() != '\n') --position;
    if (letter == '\n' || letter == '\r') return line;
    if (line.size() == kMaxLineBytes)
      throw Error("{}: a line of its header is over {} bytes long", file_.name(), kMaxLineBytes);
    line += letter;
  }
  if (line.empty()) throw Error("{} is cut short: it ends in its header", file_.name());
  return line;
}

void FileReader::expect(u64 count, u64 item_bytes, std::string_view what) const {
  if (item_bytes > 0 && count > bytes_left() / item_bytes) {
    throw Error("{} is cut short: it claims {} {}, and has room for {}", file_.name(), count, what,
                bytes_left() / item_bytes);
  }
}

}  // namespace octavo
