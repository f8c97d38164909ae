#include "octree/builder/encode/octree_writer.h"

#include <utility>

#include "octree/format/page_codec.h"

namespace octavo {

StoredPage::StoredPage(const FilledPage& page, u32 records)
    : number(page.number), bytes(encode_page(page.cells, page.level, records)) {
  for (const CellRecord& record : page.cells.records) channels |= record.channels;
  entry.stored_bytes = static_cast<u32>(bytes.size());
  entry.cell_count = static_cast<std::uint16_t>(page.cells.words.size() / cell_words(page.level));
  entry.level = static_cast<std::uint16_t>(page.level);
}

void OctreeWriter::add(const StoredPage& page) {
  PageEntry entry = page.entry;
  entry.position = size_;
  entry.checksum = entry.expected_checksum(page.number, page.bytes);
  file_.write(size_, page.bytes);
  directory_.write(page.number * sizeof(PageEntry), object_bytes(entry));
  size_ += page.bytes.size();
  content_hash_ += entry.checksum;
  channels_ |= page.channels;
  // The disk then works beside the build, instead of in the final sync.
  if (size_ - written_back_size_ >= 16 * kMiB) {
    file_.start_write_back(written_back_size_, size_);
    written_back_size_ = size_;
  }
}

void OctreeWriter::finish(Header& header) {
  header.page_count = directory_.size() / sizeof(PageEntry);
  header.directory_position = size_;
  header.content_hash = content_hash_;
  header.add_channels(channels_);
  header.set_metadata(metadata_);
  header.checksum = header.expected_checksum();
  std::vector<u8> piece;
  for (u64 done = 0; done < directory_.size(); done += piece.size()) {
    directory_.read_items(done, std::min(directory_.size() - done, kMiB), piece);
    file_.write(size_ + done, piece);
  }
  file_.write(sizeof header, bytes_of(std::span(std::as_const(metadata_))));
  file_.write(0, object_bytes(header));
}

}  // namespace octavo
