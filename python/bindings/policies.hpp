// Join policies and samplers that are written in Python, as entries like any other.
#pragma once

#include <spillway/core/aggregate/sampler_entry.hpp>
#include <spillway/core/join/batch_join.hpp>
#include <spillway/python/bindings/hook_threads.hpp>

namespace spillway {

// A Maker of spillway/_policies.py.
struct PythonMaker {
  std::string name;
  std::string argument;               // in which it was given
  std::shared_ptr<nb::object> start;  // takes a run's attributes, and gives the object for it
  std::shared_ptr<HookThreads> threads;
};

// The entry's name lies in the maker, which the entry keeps.
JoinPolicyEntry python_policy(std::shared_ptr<const PythonMaker> maker);
SamplerEntry python_sampler(std::shared_ptr<const PythonMaker> maker);

void bind_samplers(nb::module_& module);

}  // namespace spillway
