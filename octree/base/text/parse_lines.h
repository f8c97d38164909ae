#pragma once

#include "octree/base/error.h"
#include "octree/base/io/parallel.h"
#include "octree/base/reporter.h"
#include "octree/base/text/text_blocks.h"

namespace octavo {

/// Parses a text on all threads. For each block of it, a Block gets clear(), then parse(block,
/// line, the line's index in the block) for each line, and in the order of the file assemble(block,
/// the number of its first line). An Error from parse() is thrown after that, with the file and the
/// line.
template <typename Block, typename Parse, typename Assemble>
void parse_lines(TextBlocks& text, u64 first_line, Reporter& reporter, const Parse& parse,
                 const Assemble& assemble) {
  struct Slot {
    std::string text;
    Block block;
    u32 line_count = 0;
    std::optional<std::string> fault;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  const auto parse_block = [&](size_t slot) {
    Slot& own = slots[slot];
    own.block.clear();
    Lines lines(own.text, text.options().joins_lines);
    try {
      for (std::string_view line; lines.next(line);) parse(own.block, line, lines.index());
      own.line_count = lines.count();
    } catch (const Error& cause) {
      own.line_count = lines.index();
      own.fault = cause.what();
    }
  };
  const auto assemble_block = [&](size_t slot) {
    Slot& own = slots[slot];
    assemble(own.block, first_line);
    first_line += own.line_count;
    if (own.fault) throw Error("{}:{}: {}", text.file().name(), first_line, *own.fault);
    reporter.advance(own.text.size());
  };
  reporter.begin_phase("reading " + Path(text.file().name()).filename().string(),
                       text.file().size(), "bytes");
  run_pipeline([&](size_t slot) { return text.next(slots[slot].text); },
               {{Stage::kParallel, parse_block}, {Stage::kInOrder, assemble_block}});
}

}  // namespace octavo
