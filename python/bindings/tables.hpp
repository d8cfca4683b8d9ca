#pragma once

#include <spillway/harness/formats/arrow/arrow_source.hpp>
#include <spillway/harness/push/built_table.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/python/bindings/python.hpp>

namespace spillway {

// What `Table` holds.
struct Columns {
  explicit Columns(BuiltTable built) : table(std::make_shared<const BuiltTable>(std::move(built))) {}

  std::shared_ptr<const BuiltTable> table;
};

// Of the sources in spillway/_sources.py, by their names. The caller has the interpreter's lock.
std::shared_ptr<const GivenTables> given_tables(const nb::dict& sources, const Context& context);

}  // namespace spillway
