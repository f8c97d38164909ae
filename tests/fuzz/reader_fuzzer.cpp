// A libFuzzer target for the file reader. Random bytes would never pass a checksum, so an input is
// a list of edits to a sound file. Those before its checksums are made reach the structure checks,
// and those after reach the header, the directory and the checksums themselves.
#include <cstring>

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
  CellRun& cells = forgery.pages[edit.target / 8 % forgery.pages.size()].cells;
  if (edit.target % 8 == 0) change(writable_object_bytes(forgery.header), edit);
  if (edit.target % 8 == 1) change(writable_bytes_of(std::span(cells.words)), edit);
  if (edit.target % 8 == 2) change(cells.records, edit);
  if (edit.target % 8 == 3) change(cells.details, edit);
  if (edit.target % 8 == 4)
    cells.details.resize(edit.position % (2 * cells.details.size() + 1) % 4096);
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
  const u32 channels = file.header().channels;
  for (u32 cell = 0; cell < entry.cell_count; ++cell) {
    const u64 mask = words[size_t{cell} * cell_words(entry.level)];
    for (u32 channel = 0; channel < channels; ++channel) {
      for_each_bit(mask, [&](u32 bit) {
        const u8* bytes = bytes_of(std::span<const u64>(words)).data();
        if (child_value(bytes, cell, mask, bit, channels, channel) > kWhite) std::abort();
      });
    }
  }
}

void try_edits(std::span<const Edit> edits) {
  static const Forgery sound = [] {
    Random random(1);
    return Forgery(OctreeFile(build(Mesh().add_litter(random, 8, 70), in_unit_voxels(70))));
  }();
  Forgery forgery = sound;
  for (const Edit& edit : edits) change_contents(forgery, edit);
  // The writer needs the true number of channels. Edits to the stored header still change it.
  forgery.header.channels = sound.header.channels;
  File handle = forgery.write();
  Header header;
  handle.read(0, writable_object_bytes(header));
  for (const Edit& edit : edits) {
    if (edit.target % 8 > 4) change_stored(handle, header, edit, edit.target % 8 > 5);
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
