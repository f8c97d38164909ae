#include "octree/format/octree_file.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "octree/format/slab.h"
#include "octree/format/version1.h"

namespace octavo {
namespace {

void complete_version1(Header& header) {
  header.set_grid(header.grid());
  header.metadata_bytes = header.metadata_checksum = 0;
  header.table = {Channel::of(CHANNEL_COLOR), Channel::of(CHANNEL_NORMAL),
                  Channel::of(CHANNEL_EMISSION)};
}

bool has_sound_channels(const Header& header) {
  return header.channel_count <= (header.version < 2 ? 3 : header.table.size()) &&
         std::ranges::all_of(header.channels(), &Channel::is_readable) &&
         count_bits(header.channel_mask()) == header.channel_count;
}

}  // namespace

OctreeFile::OctreeFile(File file) : file_(std::move(file)) {
  header_.magic = {};
  const size_t count = file_.read_some(0, writable_object_bytes(header_));
  if (count == 0) throw Error("{} is empty", name());
  if (header_.magic != kMagic) throw Error("{} is not an Octavo octree file", name());
  if (count < header_.stored_bytes()) throw Error("{} is cut short inside its header", name());
  if (header_.version < 2) complete_version1(header_);
  bytes_read_ = header_.stored_bytes();
  check_header();
  try {
    check_links(std::array{header_.root.mask, header_.root.link_and_slab},
                header_.grid().root().level);
  } catch (const Error& cause) {
    throw Error("{}: the root is damaged: {}", name(), cause.what());
  }
}

bool OctreeFile::has_magic(const Path& path) {
  std::array<u8, kMagic.size()> start{};
  return std::filesystem::is_regular_file(path) &&
         File::open(path).read_some(0, start) == start.size() && start == kMagic;
}

void OctreeFile::check_header() const {
  if (header_.version > kFormatVersion) {
    throw Error("{} has format version {}, and this Octavo reads up to {}: upgrade Octavo", name(),
                header_.version, kFormatVersion);
  }
  bool is_sound = header_.checksum == header_.expected_checksum() && header_.version > 0 &&
                  header_.reserved == 0 && has_sound_channels(header_) &&
                  header_.metadata_bytes <= kMaxMetadataBytes && header_.up_axis < 3 &&
                  std::isnormal(header_.voxel_size) && header_.voxel_size > 0 &&
                  std::isfinite(header_.emission_scale) && header_.page_count <= kMaxPageCount &&
                  header_.directory_position >= header_.first_page_position() &&
                  header_.directory_position <= kMaxPageCount * kMaxStoredPageBytes;
  for (size_t axis = 0; axis < 3; ++axis) {
    const u32 voxels = header_.resolution[axis];
    is_sound = is_sound && voxels >= 1 && voxels <= kMaxResolution &&
               header_.bulk_start[axis] < header_.bulk_end[axis] &&
               header_.bulk_end[axis] <= voxels &&
               std::isfinite(header_.origin[axis] + voxels * header_.voxel_size);
  }
  if (!is_sound) throw Error("{}: the header is damaged", name());
  if (const u64 size = file_.size(); size != header_.file_bytes()) {
    throw Error("{} is {}: it has {} bytes and should have {}", name(),
                size < header_.file_bytes() ? "cut short" : "too long", size, header_.file_bytes());
  }
}

Json OctreeFile::metadata() const {
  if (header_.metadata_bytes == 0) return Json::object();
  std::string text(header_.metadata_bytes, ' ');
  file_.read(header_.stored_bytes(), writable_bytes_of(std::span(text)));
  if (XXH3_64bits(text.data(), text.size()) != header_.metadata_checksum)
    throw Error("{}: the metadata is damaged", name());
  return parse_json_object(text, "the metadata of " + name());
}

PageEntry OctreeFile::read_entry(u64 page) const {
  PageEntry entry;
  file_.read(header_.directory_position + page * sizeof(PageEntry), writable_object_bytes(entry));
  bytes_read_ += sizeof(PageEntry);
  return entry;
}

// The children of successive nodes follow one another, so no link can point into a neighbour's.
void OctreeFile::check_links(std::span<const u64> nodes, u32 level) const {
  const u32 stride = cell_words(level - 1);
  u64 expected = 0;
  u64 page_end = 0;
  for (size_t cell = 0; cell < nodes.size() / 2; ++cell) {
    const Node node = node_in_page(nodes, cell);
    const u64 link = node_link(node);
    const bool opens_page = expected == page_end && link >= expected && word_in_page(link) == 0;
    if (cell == 0 || opens_page) {
      const u32 page = page_of(link);
      if (page >= header_.page_count) {
        throw Error("cell {} links to page {} of {}", cell, page, header_.page_count);
      }
      const PageEntry target = read_entry(page);
      if (target.level != level - 1) {
        throw Error("cell {} of level {} links to page {} of level {}", cell, level, page,
                    target.level);
      }
      page_end = u64{page} * PAGE_WORDS + std::min(target.cell_count * stride, PAGE_WORDS);
      expected = link - link % stride;
    }
    if (node.mask == 0) throw Error("cell {} is empty", cell);
    if (slab_normal(node_slab(node)).z < 0) throw Error("the slab of cell {} is impossible", cell);
    if (link != expected) throw Error("the link of cell {} is out of sequence", cell);
    expected += u64{count_bits(node.mask)} * stride;
    if (expected > page_end) {
      throw Error("cell {} links past the cells of page {}", cell, page_of(link));
    }
  }
}

PageEntry OctreeFile::read_page(u64 page, PageWords words) const {
  try {
    const PageEntry entry = read_entry(page);
    if (entry.stored_bytes > kMaxStoredPageBytes || entry.position > header_.directory_position ||
        entry.level >= header_.grid().root().level || entry.cell_count == 0) {
      throw Error("its directory entry is impossible");
    }
    std::array<u8, kMaxStoredPageBytes> buffer;
    const auto stored = std::span(buffer).first(entry.stored_bytes);
    file_.read(entry.position, stored);
    bytes_read_ += stored.size();
    if (entry.checksum != entry.expected_checksum(page, stored)) {
      throw Error("its checksum does not match");
    }
    (header_.version < 2 ? decode_version1_page : decode_page)(
        stored, entry.level, entry.cell_count, header_.records(), words);
    if (entry.level > 0) check_links(words.first(size_t{2} * entry.cell_count), entry.level);
    return entry;
  } catch (const Error& cause) {
    throw damage(page, cause.what());
  }
}

Error OctreeFile::damage(u64 page, std::string_view cause) const {
  return Error("{}: page {} is damaged: {}", name(), page, cause);
}

}  // namespace octavo
