// Sweeps that are written rather than run.
#pragma once

#include <string>
#include <vector>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {

// One call of a sweep at 10% of a peak of 100, whose optimum lies from `lower` to 80 of 100 results.
inline Json stored_call(const std::string& experiment, int seed,
                        const std::vector<std::pair<std::string, double>>& recalls, int lower = 80) {
  Json result =
      Json::parse(R"({"format": 1, "command": "compare join", "exact": {"results": 100, "peak_memory": 100},
                                "bounds": [{"memory": 10, "upper": 80}]})");
  result["environment"]["seed"] = seed;
  result["bounds"][0]["lower"] = lower;
  for (const auto& [policy, recall] : recalls)
    result["runs"].push_back(
        {{"policy", policy}, {"memory", 10}, {"recall", recall}, {"of_optimum", recall / 0.8}});
  return {{"experiment", experiment},
          {"point", {{"seed", seed}}},
          {"arguments", {"compare", "join", "--memory=10%", fmt::format("--seed={}", seed)}},
          {"status", "done"},
          {"result", result}};
}

inline Json unfinished(Json call, const std::string& status) {
  call.erase("result");
  call["status"] = status;
  if (status == "failed") call["error"] = "it broke";
  return call;
}

inline std::string stored_sweep(const std::vector<Json>& calls) {
  return Json{{"format", 1}, {"command", "sweep"}, {"results", calls}}.dump();
}

// What LaTeX, gnuplot and a shell would each take for their own.
inline const std::vector<std::string> kOddNames{"50%_a&b", "`touch ran`", "'a' \"b\" \\n", "[*]<$x^2$>|#~",
                                                "a--b@{c}%s"};

inline std::string sweep_of_odd_names(bool has_two_sizes) {
  std::vector<Json> calls;
  for (const std::string& name : kOddNames) {
    calls.push_back(stored_call("t " + name, 1, {{name, 0.5}, {"fifo", 0.25}}));
    if (!has_two_sizes) continue;
    calls.push_back(calls.back());
    calls.back()["point"]["memory"] = 20;
    for (Json& run : calls.back()["result"]["runs"]) run["memory"] = 20;
  }
  return stored_sweep(calls);
}

}  // namespace spillway::testing
