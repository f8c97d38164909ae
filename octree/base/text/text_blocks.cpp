#include "octree/base/text/text_blocks.h"

#include <algorithm>

#include "octree/base/error.h"

namespace octavo {
namespace {

constexpr size_t kBlockBytes = size_t{128} * 1024;

bool is_line_break(char letter) { return letter == '\n' || letter == '\r'; }

// A comment may end in a backslash, as a Windows folder's name does, without being continued.
bool is_continued(std::string_view line) {
  line = trimmed(line);
  return line.ends_with('\\') && line.find('#') == std::string_view::npos;
}

// The length of the whole lines at the start of `text`. A last CR may be half of a CRLF.
size_t whole_lines_length(std::string_view text, bool joins_lines) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  for (size_t end = text.find_last_of("\r\n"); end != std::string_view::npos;) {
    const size_t length = end + 1;
    text = text.substr(0, end > 0 && text.substr(end - 1, 2) == "\r\n" ? end - 1 : end);
    end = text.find_last_of("\r\n");
    if (!joins_lines || !is_continued(text.substr(end + 1))) return length;
  }
  return 0;
}

}  // namespace

TextBlocks::TextBlocks(const File& file, const TextOptions& options)
    : file_(file), options_(options), position_(options.start) {
  std::string start(3, '\0');
  start.resize(file.read_some(0, writable_bytes_of(std::span(start))));
  if (start == "\xEF\xBB\xBF") position_ = std::max<u64>(position_, start.size());
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    throw Error("{} is UTF-16 text: save it as UTF-8", file.name());
  }
}

bool TextBlocks::next(std::string& block) {
  for (size_t wanted = kBlockBytes; wanted <= options_.max_line_bytes; wanted *= 2) {
    block.resize(wanted);
    block.resize(file_.read_some(position_, writable_bytes_of(std::span(block))));
    if (const size_t zero = block.find('\0'); zero != std::string::npos) {
      throw Error("{} is not a text file: byte {} is zero", file_.name(), position_ + zero);
    }
    const size_t length =
        block.size() < wanted ? block.size() : whole_lines_length(block, options_.joins_lines);
    if (length == 0 && !block.empty()) continue;
    block.resize(length);
    position_ += length;
    return length > 0;
  }
  throw Error("{}: the line at byte {} is longer than the limit of {} bytes", file_.name(),
              position_, options_.max_line_bytes);
}

bool Lines::next(std::string_view& line) {
  const std::string_view text = block_;
  if (position_ >= text.size()) return false;
  const size_t start = position_;
  index_ = count_;
  while (true) {
    const size_t piece = position_;
    const size_t end =
        has_returns_
            ? static_cast<size_t>(std::find_if(text.begin() + piece, text.end(), is_line_break) -
                                  text.begin())
            : std::min(text.find('\n', piece), text.size());
    position_ = std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size());
    ++count_;
    line = text.substr(start, end - start);
    if (!joins_lines_ || !is_continued(text.substr(piece, end - piece))) return true;
    const size_t backslash = text.rfind('\\', end);
    block_.replace(backslash, position_ - backslash, position_ - backslash, ' ');
    if (position_ == text.size()) return true;
  }
}

void for_each_line(const File& file, const TextOptions& options,
                   const std::function<void(std::string_view)>& visit) {
  TextBlocks blocks(file, options);
  u64 first_line = 1;
  for (std::string block; blocks.next(block);) {
    Lines lines(block, options.joins_lines);
    for (std::string_view line; lines.next(line);) {
      try {
        visit(line);
      } catch (const Error& cause) {
        throw Error("{}:{}: {}", file.name(), first_line + lines.index(), cause.what());
      }
    }
    first_line += lines.count();
  }
}

}  // namespace octavo
