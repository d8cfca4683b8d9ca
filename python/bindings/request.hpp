#pragma once

#include <spillway/harness/query/settings.hpp>
#include <spillway/python/bindings/hook_threads.hpp>

namespace spillway {

// How messages name a setting: as an argument.
std::string as_argument(std::string_view name);

// From the Request of spillway/_arguments.py, with its plug-ins loaded, but without its tables.
Request request_from(nb::handle request, const std::shared_ptr<HookThreads>& threads);

// Warnings start with the cause, where a terminal's lines start with "note:".
nb::list notes_of(const Context& context);

}  // namespace spillway
