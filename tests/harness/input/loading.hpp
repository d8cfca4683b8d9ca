#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <spillway/harness/input/load_trace.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/tests/support/scratch.hpp>

namespace spillway::testing {

// Each event as "time side key", separated by semicolons.
inline std::string spell(const Trace& trace) {
  std::vector<std::string> events;
  for (const TraceEvent& event : trace.events) {
    events.push_back(fmt::format("{} {} {}", trace.axis.spell_time(event.time),
                                 event.side == Side::Left ? 'L' : 'R', trace.keys.text(event.key)));
  }
  return joined(events, "; ");
}

class Loading : public ::testing::Test, public Scratch {
 protected:
  Trace load(std::string_view text) {
    spec.operands = {write("trace", text)};
    return load_trace(spec, console);
  }

  Trace load(std::string_view left, std::string_view right) {
    spec.operands = {write("left", left), write("right", right)};
    return load_trace(spec, console);
  }

  template <class... Texts>
  std::string refusal(const Texts&... texts) {
    try {
      return "it was read as " + spell(load(texts...));
    } catch (const UserError& error) {
      return error.what();
    }
  }

  // A file of left events at these times.
  static std::string at_times(const std::vector<std::string>& times) {
    std::string text = "time,side,key\n";
    for (const std::string& time : times) text += '"' + time + "\",left,k\n";
    return text;
  }

  [[nodiscard]] std::string notes() const { return joined(console.messages(), "\n"); }
  void give_window(std::string_view window) { spec.window = parse_duration(window, "--window"); }

  TraceSpec spec;
  Console console;
};

}  // namespace spillway::testing
