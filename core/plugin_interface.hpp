// What passes between a plug-in and the program that loads it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include <spillway/core/aggregate/checked_sampler.hpp>
#include <spillway/core/aggregate/sampler_entry.hpp>
#include <spillway/core/hooks.hpp>
#include <spillway/core/join/batch_join.hpp>

namespace spillway {

// Plain C data, so that it can be read whatever built the plug-in. `version` stays first in every version.
struct PluginAbi {
  const char* version;
  const char* standard_library;
  std::uint64_t layout;
};

#if defined(_LIBCPP_ABI_VERSION) && _LIBCPP_ABI_VERSION == 1
constexpr const char* kStandardLibrary = "libc++";
#elif defined(_LIBCPP_ABI_VERSION)
constexpr const char* kStandardLibrary = "libc++ with its unstable ABI";
#elif defined(_GLIBCXX_DEBUG)
constexpr const char* kStandardLibrary = "libstdc++ with -D_GLIBCXX_DEBUG";
#elif defined(__GLIBCXX__) && !_GLIBCXX_USE_CXX11_ABI
constexpr const char* kStandardLibrary = "libstdc++ with -D_GLIBCXX_USE_CXX11_ABI=0";
#elif defined(__GLIBCXX__)
constexpr const char* kStandardLibrary = "libstdc++";
#else
constexpr const char* kStandardLibrary = "an unknown standard library";
#endif

// Raise it when a virtual function or a field's meaning changes, which sizes do not show.
constexpr std::uint64_t kPluginRevision = 5;

// Tells apart headers and flags that lay out the shared types differently under one version.
consteval std::uint64_t plugin_layout() {
  std::uint64_t layout = kPluginRevision;
  for (const std::size_t size :
       {sizeof(JoinPolicyEntry), sizeof(JoinSetup), sizeof(JoinEvent), sizeof(Attributes), sizeof(JoinLog),
        sizeof(JoinLog::Pair), sizeof(JoinLog::Exit), sizeof(JoinCounts), sizeof(KeyCounts),
        sizeof(ParameterInfo), sizeof(SamplerEntry), sizeof(SamplerSetup), sizeof(Reading), sizeof(Quality),
        sizeof(AggregateLog), sizeof(AggregateLog::Kept), sizeof(Answer), sizeof(SampleCounts)}) {
    layout = mix(layout + size);
  }
  return layout;
}

struct PluginHooks {
  std::string_view policy;
  bool is_sampler;
  std::vector<Hook> hooks;
};

struct PluginContents {
  std::vector<JoinPolicyEntry> join_policies;
  std::vector<SamplerEntry> samplers;
  std::vector<PluginHooks> hooks;
};

template <class Type>
void add_one_to_plugin(PluginContents& contents) {
  if constexpr (std::is_base_of_v<JoinHooks, Type>) {
    contents.join_policies.push_back(join_policy_entry<Type>());
  } else {
    static_assert(
        Sampler<Type>,
        "SPILLWAY_PLUGIN takes join policies, which derive from JoinHooks, and samplers, which have "
        "kInfo, a constructor from SamplerSetup, offer() and set_rate()");
    contents.samplers.push_back(sampler_entry<CheckedSampler<Type>>());
  }
  constexpr auto kHooks = hooks_of<Type>();
  contents.hooks.push_back(
      {Type::kInfo.name, !std::is_base_of_v<JoinHooks, Type>, {kHooks.begin(), kHooks.end()}});
}

template <class... Types>
void add_to_plugin(PluginContents& contents) {
  (add_one_to_plugin<Types>(contents), ...);
}

}  // namespace spillway
