#include "octree/base/text/nearest_word.h"

#include <algorithm>

#include "octree/base/io/file.h"

namespace octavo {
namespace {

// The fewest letters to add, drop, change or swap with a neighbour (Damerau and Levenshtein).
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector costs(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& cost = costs[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cost = std::min({costs[i - 1][j] + 1, costs[i][j - 1] + 1,
                       costs[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost = std::min(cost, costs[i - 2][j - 2] + 1);
    }
  }
  return costs.back().back();
}

}  // namespace

// A name of which the word is the start counts as two edits away.
std::optional<std::string> nearest_word(std::string_view word,
                                        const std::vector<std::string>& names) {
  constexpr size_t kLongestWord = 40;
  const std::string lower = lower_case(word.substr(0, kLongestWord));
  std::optional<std::string> best;
  size_t least = (lower.size() + 3) / 3 + 1;
  for (const std::string& name : names) {
    size_t distance = edit_distance(lower, name);
    if (lower.size() > 2 && name.starts_with(lower)) distance = std::min<size_t>(distance, 2);
    if (distance >= least) continue;
    least = distance;
    best = name;
  }
  return best;
}

}  // namespace octavo
