#include "tests/support/forgery.h"

#include "octree/builder/encode/octree_writer.h"

namespace octavo::test {

Forgery::Forgery(const OctreeFile& file) : header(file.header()) {
  std::vector<u64> words(PAGE_WORDS);
  const u8* bytes = bytes_of(std::span<const u64>(words)).data();
  for (u64 number = 0; number < header.page_count; ++number) {
    const PageEntry entry = file.read_page(number, PageWords(words));
    const size_t stride = cell_words(entry.level);
    CellRun& cells = pages.emplace_back(FilledPage{number, entry.level, {}}).cells;
    cells.words.assign(words.data(), words.data() + entry.cell_count * stride);
    for (u32 cell = 0; header.channel_count > 0 && cell < entry.cell_count; ++cell) {
      CellChannels channels{};
      find_channels(bytes, cell, header.records(), &channels);
      CellRecord& record = cells.records.emplace_back();
      record.channels = static_cast<u16>(channels.present);
      if (header.has(CHANNEL_SURFACE)) record.contour = cell_contour(bytes, cell);
      const u8* surface = header.has(CHANNEL_SURFACE) ? find_detail(bytes, cell) : bytes;
      const std::span surface_words(surface, surface_bytes(record.contour, surface));
      const u32 end = find_head(bytes, &channels, words[cell * stride], MAX_CHANNELS) & 0xFFFF;
      cells.append({{}, {}, surface_words});
      cells.append({{}, {}, {bytes + channels.head, bytes + end}});
      record.detail_bytes = static_cast<u16>(surface_words.size() + end - channels.head);
    }
  }
}

FilledPage& Forgery::first_page(u32 level) {
  return *std::find_if(pages.begin(), pages.end(),
                       [&](const FilledPage& page) { return page.level == level; });
}

u64& Forgery::first_link(u32 level) { return first_page(level).cells.words[1]; }

void Forgery::move_pages_by(u64 count) {
  header.root.link_and_slab += count * PAGE_WORDS;
  for (FilledPage& page : pages) {
    page.number += count;
    for (size_t word = 1; page.level > 0 && word < page.cells.words.size(); word += 2) {
      page.cells.words[word] += count * PAGE_WORDS;
    }
  }
}

File Forgery::write() const {
  const Path folder = std::filesystem::temp_directory_path();
  ScratchSpace scratch(folder, 0);
  File file = File::temporary(folder);
  OctreeWriter writer(file, "", scratch);
  for (const FilledPage& page : pages) writer.add(StoredPage(page, header.records()));
  Header written = header;
  writer.finish(written);
  return file;
}

}  // namespace octavo::test
