#include "octree/format/page_codec.h"

#include <utility>

#include "octree/base/io/file.h"
#include "octree/format/grid.h"
#include "octree/format/mask_codec.h"
#include "octree/format/predictor.h"

namespace octavo {
namespace {

constexpr u32 kLinkBytes = LINK_BITS / 8;

// A link is stored as its distance from the end of the last node's children: mostly 0.
u64 link_after(Node node, u32 level) {
  return node_link(node) + u64{count_bits(node.mask)} * cell_words(level - 1);
}

void encode_nodes(std::span<const u64> words, u32 level, StreamWriter& streams) {
  u64 expected = 0;
  for (size_t cell = 0; cell < words.size() / 2; ++cell) {
    const Node node = node_in_page(words, cell);
    for (u32 byte = 0; byte < kLinkBytes; ++byte)
      streams.put(kLinks, (node_link(node) - expected) >> (8 * byte));
    expected = link_after(node, level);
  }
  for (u32 field = 0; field < 4; ++field) {
    u32 last = 0;
    for (size_t cell = 0; cell < words.size() / 2; ++cell) {
      const u32 value = slab_field(node_slab(node_in_page(words, cell)), field);
      streams.put(kSlabs, (value - last) & SLAB_FIELD_MAX);
      last = value;
    }
  }
}

void decode_nodes(StreamReader& streams, u32 level, std::span<u64> words) {
  const size_t count = words.size() / 2;
  u64 expected = 0;
  for (size_t cell = 0; cell < count; ++cell) {
    u64 distance = 0;
    std::memcpy(&distance, streams.take(kLinks, kLinkBytes), kLinkBytes);
    words[2 * cell + 1] = node_link({0, expected + distance});
    expected = link_after(node_in_page(words, cell), level);
  }
  for (u32 field = 0; field < 4; ++field) {
    const u8* steps = streams.take(kSlabs, count);
    u64 value = 0;
    for (size_t cell = 0; cell < count; ++cell) {
      value = (value + steps[cell]) & SLAB_FIELD_MAX;
      words[2 * cell + 1] |= value << (LINK_BITS + field * SLAB_FIELD_BITS);
    }
  }
}

size_t stream_of(size_t first_of_three, u32 channel) {
  if (channel == CHANNEL_COLOR || channel == CHANNEL_BACK_COLOR) return first_of_three;
  return first_of_three + (channel == CHANNEL_NORMAL ? 1 : 2);
}

// `first_stream` takes the normal, and the next two the middle and the top byte.
void put_contour(u32 contour, u32 guess, size_t first_stream, StreamWriter& streams) {
  streams.put(first_stream, contour - guess);
  streams.put(first_stream, (contour >> 8) - (guess >> 8));
  streams.put(first_stream + 1, (contour >> 16) - (guess >> 16));
  streams.put(first_stream + 2, contour >> 24);
}

u32 get_normal(u32 guess, size_t first_stream, StreamReader& streams) {
  const u8* steps = streams.take(first_stream, 2);
  return ((guess + steps[0]) & 255) | (((guess >> 8) + steps[1]) & 255) << 8;
}

u32 get_rest(u32 normal, u32 middle_guess, size_t first_stream, StreamReader& streams) {
  const u32 middle = (middle_guess + streams.get(first_stream + 1)) & 255;
  return normal | middle << 16 | streams.get(first_stream + 2) << 24;
}

size_t split_head_bytes(u32 first_word) { return (first_word & SPLIT_HAS_PAIRS) != 0 ? 12 : 4; }

// The contours of a detail are each guessed from the one before.
void encode_surface(u32 guess, std::span<const u8> words, StreamWriter& streams) {
  if (surface_kind(guess) == SURFACE_SPLIT) {
    const size_t head_bytes = split_head_bytes(load_aligned32(words.data()));
    streams.put(kSplits, words[0]);
    streams.put(kSplits, words[2]);
    streams.put(kSplits, words.subspan(4, head_bytes - 4));
    words = words.subspan(head_bytes);
  }
  for (size_t at = 0; at < words.size(); at += 4) {
    const u32 contour = load_aligned32(&words[at]);
    put_contour(contour, guess, kDetailNormals, streams);
    guess = contour;
  }
}

// Writes one cell's detail after another, up to the records.
class DetailDecoder {
 public:
  DetailDecoder(StreamReader& streams, u8* page, size_t start, size_t limit)
      : streams_(streams), page_(page), end_(start), limit_(limit) {}

  [[nodiscard]] size_t end() const { return end_; }

  // Returns where it starts.
  size_t decode(const CellRecord& record, u64 mask, Predictor& predictor) {
    while (record.has_surface_words() && end_ % 4 != 0) *room(1) = 0;
    const size_t start = end_;
    if (record.has_surface_words()) decode_surface(record.contour, mask);
    if (record.channels >= HAS_MORE_CHANNELS) *room(1) = static_cast<u8>(record.channels >> 2);
    const u32 children = count_bits(mask);
    for_each_bit(record.channels, [&](u32 channel) {
      const u32 mode = streams_.get(stream_of(kModes3, channel));
      const u32 steps = load_value(streams_.take(stream_of(kMeans3, channel), 3));
      put_word(predictor.restore_mean(channel, steps, record.contour) | mode << 24);
      const auto [table_bytes, index_bits] = kModeSizes[mode];
      copy(stream_of(kTables3, channel), table_bytes);
      copy(kIndices, (index_bits * children + 7) / 8);
    });
    if (end_ - start > CellRecord::kMaxDetailBytes + 1) throw Error("a cell's detail is too large");
    return start;
  }

 private:
  u8* room(size_t bytes) {
    if (end_ + bytes > limit_) throw Error("its details do not fit it");
    return page_ + std::exchange(end_, end_ + bytes);
  }
  void put_word(u32 word) { std::memcpy(room(sizeof word), &word, sizeof word); }
  void copy(size_t stream, size_t bytes) {
    const u8* from = streams_.take(stream, bytes);
    // Most are short, and a copy of a fixed size needs no call. The next one overwrites its excess.
    if (bytes <= StreamReader::kSlackBytes && end_ + StreamReader::kSlackBytes <= limit_) {
      std::memcpy(page_ + std::exchange(end_, end_ + bytes), from, StreamReader::kSlackBytes);
    } else {
      std::memcpy(room(bytes), from, bytes);
    }
  }

  void decode_surface(u32 contour, u64 mask) {
    u32 count = 2;
    if (surface_kind(contour) == SURFACE_SPLIT) {
      const u8* head = streams_.take(kSplits, 2);
      const u32 first_word = head[0] | (head[1] != 0 ? SPLIT_HAS_PAIRS : 0);
      const u64 entries = split_entries(mask, first_word);
      const u64 pairs = head[1] != 0 ? load_aligned64(streams_.take(kSplits, 8)) : 0;
      if ((pairs & ~entries) != 0) throw Error("a cell's surface is impossible");
      count = count_bits(entries) + count_bits(pairs);
      put_word(first_word | (count + static_cast<u32>(split_head_bytes(first_word) / 4)) << 8);
      if (head[1] != 0) std::memcpy(room(sizeof pairs), &pairs, sizeof pairs);
    }
    for (; count > 0; --count) {
      contour = get_rest(get_normal(contour, kDetailNormals, streams_), contour >> 16,
                         kDetailNormals, streams_);
      put_word(contour);
    }
  }

  StreamReader& streams_;
  u8* page_;
  size_t end_;
  size_t limit_;
};

}  // namespace

std::vector<u8> encode_page(const CellRun& cells, u32 level, u32 records) {
  thread_local StreamWriter streams;
  streams.restart();
  encode_masks(cells.words, cell_words(level), streams);
  if (level > 0) encode_nodes(cells.words, level, streams);
  Predictor predictor;
  const u8* detail = cells.details.data();
  u32 last_contour = 0;
  for (size_t cell = 0; cell < cells.records.size(); ++cell) {
    const CellRecord& record = cells.records[cell];
    const u64 mask = cells.words[cell * cell_words(level)];
    streams.put(kPresence, record.flags());
    if (record.channels >= HAS_MORE_CHANNELS) streams.put(kPresence, record.channels >> 2);
    if (records == RECORDS_WITH_CONTOURS) {
      const u32 guess = (last_contour & 0xFFFF) | guess_middle(record.contour, mask) << 16;
      put_contour(last_contour = record.contour, guess, kContourNormals, streams);
    }
    if (record.has_surface_words()) {
      const std::span words(detail, surface_bytes(record.contour, detail));
      encode_surface(record.contour, words, streams);
      detail += words.size();
    }
    const u32 children = count_bits(mask);
    for_each_bit(record.channels, [&](u32 channel) {
      const u32 mode = detail[3];
      const u32 steps = predictor.mean_steps(channel, load_value(detail), record.contour);
      streams.put(stream_of(kModes3, channel), mode);
      streams.put(stream_of(kMeans3, channel), object_bytes(steps).first(3));
      const auto [table_bytes, index_bits] = kModeSizes[mode];
      const std::span block(detail + HEAD_BYTES, table_bytes + (index_bits * children + 7) / 8);
      streams.put(stream_of(kTables3, channel), block.first(table_bytes));
      streams.put(kIndices, block.subspan(table_bytes));
      detail += HEAD_BYTES + block.size();
    });
  }
  return streams.finish();
}

void decode_page(std::span<const u8> stored, u32 level, u32 cell_count, u32 records,
                 PageWords page) {
  const size_t word_count = size_t{cell_count} * cell_words(level);
  const size_t limit =
      PAGE_BYTES - std::min<size_t>(records_bytes(cell_count, records), PAGE_BYTES);
  if (word_count * WORD_BYTES > limit) throw Error("its {} cells do not fit it", cell_count);
  StreamReader streams(stored);
  decode_masks(streams, cell_words(level), page.first(word_count));
  if (level > 0) decode_nodes(streams, level, page.first(word_count));

  u8* bytes = writable_bytes_of(std::span<u64>(page)).data();
  std::fill(bytes + limit, bytes + PAGE_BYTES, 0);
  DetailDecoder details(streams, bytes, word_count * WORD_BYTES, limit);
  Predictor predictor;
  CellRecord record;
  u32 normal = 0;
  for (u32 cell = 0; records != RECORDS_NONE && cell < cell_count; ++cell) {
    const u64 mask = page[size_t{cell} * cell_words(level)];
    const u32 flags = streams.get(kPresence);
    record.channels = static_cast<u16>(
        flags < HAS_MORE_CHANNELS ? flags : (flags & 3) | streams.get(kPresence) << 2);
    if (records == RECORDS_WITH_CONTOURS) {
      normal = get_normal(normal, kContourNormals, streams);
      record.contour = get_rest(normal, guess_middle(normal, mask), kContourNormals, streams);
      if (level == 0 && surface_kind(record.contour) == SURFACE_BELOW)
        throw Error("the surface of leaf {} is impossible", cell);
      std::memcpy(bytes + contour_position(cell), &record.contour, sizeof record.contour);
    }
    const u64 start = details.decode(record, mask, predictor);
    u64& group = page[group_position(cell, records) / WORD_BYTES];
    const u32 member = cell % GROUP_CELLS;
    group |= member == 0 ? start : (start - (group & 0xFFFF)) << (4 + member * GROUP_OFFSET_BITS);
    group |= u64{record.flags()} << (GROUP_FLAG_SHIFT + 3 * member);
  }
  streams.finish();
  std::fill(bytes + details.end(), bytes + limit, 0);
}

}  // namespace octavo
