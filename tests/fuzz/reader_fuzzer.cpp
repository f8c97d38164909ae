// A libFuzzer target for the file reader. Random bytes would never pass a checksum, so an input is
// a list of edits to a sound file. Those before its checksums are made reach the structure checks,
// and those after reach the header, the directory and the checksums themselves.
#include <cstring>

#include "octree/format/cell_view.h"
#include "octree/format/verify.h"
#include "tests/support/forgery.h"
#include "tests/support/meshes.h"

namespace octavo::test {
namespace {

struct Edit {
  u8 target;
  u8 value;
  std::uint16_t position;
};

void change(std::span<u8> bytes, const Edit& edit) {
  if (!bytes.empty()) bytes[edit.position % bytes.size()] = edit.value;
}

void change_contents(Forgery& forgery, const Edit& edit) {
  FilledPage& page = forgery.pages[edit.target / 8 % forgery.pages.size()];
  CellRun& cells = page.cells;
  if (edit.target % 8 == 0) change(writable_object_bytes(forgery.header), edit);
  if (edit.target % 8 == 1 && page.level > 0)
    change(writable_object_bytes(cells.words[edit.position / 8 % cells.words.size() | 1]), edit);
  // The writer trusts what decides a detail's size. Edits to the stored pages reach that.
  if (edit.target % 8 == 2 && !cells.records.empty())
    change(writable_object_bytes(cells.records[edit.position / 4 % cells.records.size()].contour)
               .first(3),
           edit);
}

// With `reseals`, the pages get valid checksums again, so that the edit reaches the decoder.
void change_stored(const File& file, const Header& header, const Edit& edit, bool reseals) {
  file.write(edit.position % file.size(), object_bytes(edit.value));
  for (u64 page = 0; reseals && page < header.page_count; ++page) {
    PageEntry entry;
    const u64 at = header.directory_position + page * sizeof entry;
    file.read(at, writable_object_bytes(entry));
    std::vector<u8> stored(std::min(entry.stored_bytes, kMaxStoredPageBytes));
    file.read(entry.position % file.size(), stored);
    entry.checksum = entry.expected_checksum(page, stored);
    file.write(at, object_bytes(entry));
  }
}

// Decodes every value as a kernel would, from a buffer of exactly one page.
void read_every_value(const OctreeFile& file, u64 page) {
  std::vector<u64> words(PAGE_WORDS);
  const PageEntry entry = file.read_page(page, PageWords(words));
  const u8* bytes = bytes_of(std::span<const u64>(words)).data();
  for (u32 cell = 0; cell < entry.cell_count; ++cell) {
    const u64 mask = words[size_t{cell} * cell_words(entry.level)];
    const CellView view(CellView::Layout(file.header()), bytes, cell, mask);
    for_each_bit(mask, [&](u32 bit) {
      u64 sum = view.contours(bit);
      for (u32 channel = 0; channel < MAX_CHANNELS; ++channel) sum += view.value(bit, channel);
      [[maybe_unused]] const volatile u64 kept = sum;
    });
  }
}

void try_edits(std::span<const Edit> edits) {
  static const Forgery sound = [] {
    Random random(1);
    return Forgery(OctreeFile(build(Mesh().add_litter(random, 8, 70), in_unit_voxels(70))));
  }();
  Forgery forgery = sound;
  for (const Edit& edit : edits) change_contents(forgery, edit);
  // The writer needs the true channels. Edits to the stored header still change it.
  forgery.header.version = sound.header.version;
  forgery.header.channel_count = sound.header.channel_count;
  forgery.header.table = sound.header.table;
  File handle = forgery.write();
  Header header;
  handle.read(0, writable_object_bytes(header));
  for (const Edit& edit : edits) {
    if (edit.target % 8 > 2) change_stored(handle, header, edit, edit.target % 8 > 3);
  }
  const OctreeFile file(std::move(handle));
  for (u64 page = 0; page < file.header().page_count; ++page) read_every_value(file, page);
  Reporter silent;
  verify(file, silent);
}

}  // namespace
}  // namespace octavo::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  std::vector<octavo::test::Edit> edits(size / sizeof(octavo::test::Edit));
  if (edits.empty()) return 0;
  std::memcpy(edits.data(), data, edits.size() * sizeof edits[0]);
  try {
    octavo::test::try_edits(edits);
  } catch (const octavo::Error&) {
    return 0;  // a refusal is the right answer
  }
  return 0;
}
