#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string_view>
#include <system_error>

#include <dlfcn.h>
#include <link.h>

#include <spillway/harness/policies/plugin_file.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/version.hpp>

namespace spillway {
namespace {

constexpr std::string_view kHowToBuild = "g++ -std=c++20 -O2 -shared -fPIC FILE.cpp -o FILE.so";

std::string bytes_of_file(const std::string& path) {
  std::error_code error;
  const bool is_file = std::filesystem::is_regular_file(path, error);
  if (error) refuse("`plugin` {}: {}; check the path", path, error.message());
  if (!is_file) refuse("`plugin` {}: it is not a file; name the plug-in's .so file", path);
  const std::ifstream file(path, std::ios::binary);
  if (!file) refuse("`plugin` {}: {}; make it readable", path, std::generic_category().message(errno));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

// The loader maps a library without checking its length, and would die of SIGBUS on half of one.
void require_whole_library(const std::string& path, std::string_view bytes) {
  ElfW(Ehdr) header{};
  if (bytes.size() < sizeof(header) || !bytes.starts_with(ELFMAG))
    refuse("`plugin` {}: it is not a shared library; build one with {}", path, kHowToBuild);
  std::memcpy(&header, bytes.data(), sizeof(header));
  // The section table comes last.
  if (header.e_ehsize == sizeof(header) &&
      header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize > bytes.size()) {
    refuse("`plugin` {}: the library is cut short; copy or build it again", path);
  }
}

std::shared_ptr<void> open_library(const std::string& path) {
  // A bare name would be searched for among the system's libraries. The code stays mapped once closed,
  // since an exception that it threw may outlive the handle.
  void* handle = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr)
    refuse("`plugin` {}: it cannot be loaded ({}); build it here with {}", path, dlerror(), kHowToBuild);
  return {handle, &dlclose};
}

void* required_symbol(const std::string& path, void* handle, const char* name) {
  void* symbol = dlsym(handle, name);
  if (symbol == nullptr) {
    refuse("`plugin` {}: it is a library, but no Spillway plug-in; end its source with SPILLWAY_PLUGIN(Type)",
           path);
  }
  return symbol;
}

void require_same_abi(const std::string& path, const PluginAbi& abi) {
  if (std::string_view(abi.version) != SPILLWAY_VERSION_STRING) {
    refuse(
        "`plugin` {}: it was built for Spillway {}, and this is {}; rebuild it with this version's headers",
        path, abi.version, SPILLWAY_VERSION_STRING);
  }
  if (std::string_view(abi.standard_library) != kStandardLibrary) {
    refuse("`plugin` {}: it was built on {}, and this program on {}; rebuild it on the latter", path,
           abi.standard_library, kStandardLibrary);
  }
  if (abi.layout != plugin_layout()) {
    refuse(
        "`plugin` {}: its types are laid out differently from this program's; rebuild it with the headers "
        "that came with the program, and no flags that change layout",
        path);
  }
}

}  // namespace

LoadedPlugin load_plugin(const std::string& path) {
  const std::string bytes = bytes_of_file(path);
  require_whole_library(path, bytes);

  LoadedPlugin plugin{{path, hex_digest(bytes)}, open_library(path), {}};
  void* handle = plugin.handle.get();
  require_same_abi(path,
                   *static_cast<const PluginAbi*>(required_symbol(path, handle, "spillway_plugin_abi")));
  using Add = void (*)(PluginContents&);
  reinterpret_cast<Add>(required_symbol(path, handle, "spillway_plugin_add"))(plugin.contents);
  if (plugin.contents.join_policies.empty() && plugin.contents.samplers.empty())
    refuse("`plugin` {}: it adds nothing; name a join policy or a sampler in SPILLWAY_PLUGIN(...)", path);
  for (const PluginHooks& own : plugin.contents.hooks) {
    for (std::string& warning : explain_mistyped(own)) plugin.record.warnings.push_back(std::move(warning));
  }
  return plugin;
}

}  // namespace spillway
