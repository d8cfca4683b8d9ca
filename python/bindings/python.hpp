// What all the bindings share.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace spillway {

namespace nb = nanobind;

// Any thread may copy or drop it, with the interpreter's lock or without.
template <class Value, class... Arguments>
std::shared_ptr<Value> share_across_threads(Arguments&&... arguments) {
  return {new Value(std::forward<Arguments>(arguments)...), [](Value* own) {
            const nb::gil_scoped_acquire lock;
            delete own;
          }};
}

// A file's name or cells need not be UTF-8.
inline nb::str to_python(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) nb::raise_python_error();
  return nb::steal<nb::str>(decoded);
}

inline std::string from_python(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_tables(nb::module_& module);
void bind_policies(nb::module_& module);
void bind_calls(nb::module_& module);
void bind_operators(nb::module_& module);

}  // namespace spillway
