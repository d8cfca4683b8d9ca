// The C++ class that speed.py races: it gives the rows of each result, as push_batch does.
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/spillway.hpp>

namespace {

struct Events {
  const std::int64_t* times;
  const std::int64_t* keys;
  const bool* is_right;
  std::size_t size;
  std::int64_t window;
  std::size_t memory;
  std::size_t batch;
};

template <class Policy, class Key>
double seconds_to_join(const Events& events, const std::vector<Key>& keys) {
  const auto start = std::chrono::steady_clock::now();
  spillway::BoundedJoin<Key, std::size_t, std::size_t, Policy> join(
      {.interval = {1 - events.window, events.window - 1}, .memory = events.memory});
  std::vector<std::size_t> lefts;
  std::vector<std::size_t> rights;
  const auto keep = [&](std::size_t left, std::size_t right) {
    lefts.push_back(left);
    rights.push_back(right);
  };
  for (std::size_t first = 0; first < events.size; first += events.batch) {
    lefts.clear();
    rights.clear();
    for (std::size_t row = first; row < std::min(first + events.batch, events.size); ++row) {
      events.is_right[row] ? join.push_right(events.times[row], keys[row], row, keep)
                           : join.push_left(events.times[row], keys[row], row, keep);
    }
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Key>
double seconds_to_join(std::string_view policy, const Events& events, const std::vector<Key>& keys) {
  if (policy == "fifo") return seconds_to_join<spillway::Fifo>(events, keys);
  return policy == "prob" ? seconds_to_join<spillway::Prob>(events, keys)
                          : seconds_to_join<spillway::Adaptive>(events, keys);
}

}  // namespace

extern "C" double class_seconds(const char* policy, bool has_text_keys, const Events* events) {
  const std::vector numbers(events->keys, events->keys + events->size);
  if (!has_text_keys) return seconds_to_join(policy, *events, numbers);
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const std::int64_t number : numbers) texts.push_back("user-" + std::to_string(number));
  return seconds_to_join(policy, *events, texts);
}
