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
    const u8* detail = bytes + cells.words.size() * WORD_BYTES;
    for (u32 cell = 0; cell < entry.cell_count; ++cell) {
      for (u32 channel = 0; channel < header.channels; ++channel) {
        const u8* record = mean_of(bytes, cell, header.channels, channel);
        const u32 size = detail_bytes(record[3], count_bits(words[cell * stride]));
        cells.append({{}, {record, CHANNEL_RECORD_BYTES}, {detail, size}});
        detail += size;
      }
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
  OctreeWriter writer(file, header, scratch);
  for (const FilledPage& page : pages) writer.add(StoredPage(page, header.channels));
  Header written = header;
  writer.finish(written);
  return file;
}

}  // namespace octavo::test
