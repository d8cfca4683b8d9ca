#include <spillway/core/policy_error.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/python/bindings/request.hpp>
#include <spillway/version.hpp>

namespace spillway {
namespace {

void translate_exception(const std::exception_ptr& thrown, void* error_type) {
  const auto raise = [&](std::string_view text) {
    PyErr_SetObject(static_cast<PyObject*>(error_type), to_python(printable(text)).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const UserError& error) {
    raise(error.in_style(&as_argument));
  } catch (const PolicyError& error) {
    raise(error.what());
  } catch (const Cancelled&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const PipeClosed&) {
    PyErr_SetNone(PyExc_BrokenPipeError);
  }
}

}  // namespace
}  // namespace spillway

NB_MODULE(_core, module) {
  using namespace spillway;
  // A notebook's objects outlive the module.
  nb::set_leak_warnings(false);
  nb::object error_type = nb::module_::import_("spillway._errors").attr("Error");
  nb::register_exception_translator(&translate_exception, error_type.release().ptr());
  module.attr("version") = SPILLWAY_VERSION_STRING;
  bind_tables(module);
  bind_policies(module);
  bind_calls(module);
  bind_operators(module);
}
