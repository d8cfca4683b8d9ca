#include <algorithm>
#include <bit>

#include <spillway/baselines/offline/closure/choices.hpp>

namespace spillway::offline {

std::vector<std::uint32_t> tied_parts(const Choices& choices, std::span<const std::uint32_t> gains) {
  std::vector<std::uint32_t> first(choices.all.size());
  for (std::uint32_t choice = 0; choice < first.size(); ++choice)
    first[choice] = choices.starts_chain(choice) ? choice : first[choice - 1];
  const auto first_of = [&](std::uint32_t choice) {
    while (first[choice] != choice) choice = first[choice] = first[first[choice]];
    return choice;
  };
  for (const std::uint32_t gain : gains) {
    for (const std::uint32_t need : choices.needs_of(gain)) {
      const std::uint32_t one = first_of(need);
      const std::uint32_t other = first_of(choices.needs_of(gain).front());
      first[std::max(one, other)] = std::min(one, other);
    }
  }
  for (std::uint32_t& earlier : first) earlier = first[earlier];
  return first;
}

std::vector<bool> lightest_keys(std::span<const KeyLoad> keys, double most) {
  double all = 0;
  for (const KeyLoad& key : keys) all += key.load;
  std::vector<bool> fits(keys.size(), all <= most);
  if (all <= most) return fits;
  std::vector<float> lightness;
  lightness.reserve(keys.size());
  for (const auto& [load, events] : keys)
    lightness.push_back(static_cast<float>(static_cast<double>(events) / (load + 1)));
  for (const std::uint32_t key : highest_first(lightness)) {
    fits[key] = keys[key].load <= most;
    if (fits[key]) most -= keys[key].load;
  }
  return fits;
}

// Floats that are not negative are ordered as their bits are.
std::vector<std::uint32_t> highest_first(std::span<const float> scores) {
  std::vector<std::uint64_t> sorted(scores.size());
  for (std::size_t at = 0; at < scores.size(); ++at)
    sorted[at] = std::uint64_t{~std::bit_cast<std::uint32_t>(scores[at])} << 32U | at;
  std::ranges::sort(sorted);
  return {sorted.begin(), sorted.end()};
}

}  // namespace spillway::offline
