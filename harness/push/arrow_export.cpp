#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <spillway/harness/push/built_table.hpp>

namespace spillway {
namespace {

// What one schema or array owns. A reader may take a child away and release it by itself.
template <class Struct>
struct ExportedNode {
  std::shared_ptr<const BuiltTable> table;
  std::vector<ArrowOwned<Struct>> children{};
  std::vector<Struct*> pointers{};
  std::array<const void*, 3> buffers{};
  std::vector<std::uint8_t> validity{};
  std::vector<std::uint8_t> booleans{};

  static ExportedNode& start(Struct& exported, const std::shared_ptr<const BuiltTable>& table,
                             std::size_t children) {
    auto* node = new ExportedNode{table, std::vector<ArrowOwned<Struct>>(children)};
    exported = {};
    exported.private_data = node;
    exported.release = [](Struct* self) {
      delete static_cast<ExportedNode*>(self->private_data);
      self->release = nullptr;
    };
    for (ArrowOwned<Struct>& child : node->children) node->pointers.push_back(child.reset());
    exported.n_children = std::ssize(node->pointers);
    exported.children = node->pointers.data();
    return *node;
  }
};

template <class IsSet>
std::vector<std::uint8_t> bitmap_of(std::size_t size, IsSet is_set) {
  std::vector<std::uint8_t> bits(size / 8 + 1);
  for (std::size_t at = 0; at < size; ++at)
    bits[at / 8] |= static_cast<std::uint8_t>(is_set(at) ? 1U << at % 8 : 0U);
  return bits;
}

void export_schema(const std::shared_ptr<const BuiltTable>& table, ArrowSchema& schema) {
  constexpr std::int64_t kNullable = 2;
  ExportedNode<ArrowSchema>::start(schema, table, table->size());
  schema.format = "+s";
  schema.name = "";
  for (std::size_t at = 0; at < table->size(); ++at) {
    ArrowSchema& field = *schema.children[at];
    ExportedNode<ArrowSchema>::start(field, table, 0);
    field.format = (*table)[at].type().format.c_str();
    field.name = (*table)[at].name().c_str();
    field.flags = kNullable;
  }
}

void export_column(const std::shared_ptr<const BuiltTable>& table, const BuiltColumn& column,
                   ArrowArray& array) {
  auto& node = ExportedNode<ArrowArray>::start(array, table, 0);
  array.length = std::ssize(column);
  array.null_count = std::count(column.nulls().begin(), column.nulls().end(), true);
  array.n_buffers = column.type().width > 0 ? 2 : 3;
  array.buffers = node.buffers.data();
  node.buffers = {nullptr, column.offsets().data()};
  array.buffers[array.n_buffers - 1] = column.bytes().data();
  if (array.null_count > 0) {
    node.validity = bitmap_of(column.size(), [&](std::size_t row) { return column[row].has_value(); });
    node.buffers[0] = node.validity.data();
  }
  if (column.type() == BuiltType::booleans()) {
    node.booleans = bitmap_of(column.size(), [&](std::size_t row) { return column.bytes()[row] != 0; });
    node.buffers[1] = node.booleans.data();
  }
}

void export_rows(const std::shared_ptr<const BuiltTable>& table, ArrowArray& rows) {
  auto& node = ExportedNode<ArrowArray>::start(rows, table, table->size());
  rows.length = table->empty() ? 0 : std::ssize(table->front());
  rows.n_buffers = 1;
  rows.buffers = node.buffers.data();
  for (std::size_t at = 0; at < table->size(); ++at) export_column(table, (*table)[at], *rows.children[at]);
}

struct ExportedStream {
  std::shared_ptr<const BuiltTable> table;
  bool has_ended = false;

  // No exception may pass through the reader's C code.
  template <class Struct>
  static int fill(ArrowArrayStream* stream, Struct* out) {
    auto& self = *static_cast<ExportedStream*>(stream->private_data);
    out->release = nullptr;
    try {
      if constexpr (std::same_as<Struct, ArrowSchema>) {
        export_schema(self.table, *out);
      } else if (!std::exchange(self.has_ended, true)) {
        export_rows(self.table, *out);
      }
      return 0;
    } catch (const std::bad_alloc&) {
      if (out->release != nullptr) out->release(out);
      return ENOMEM;
    }
  }
};

}  // namespace

void export_table(std::shared_ptr<const BuiltTable> table, ArrowArrayStream& stream) {
  const auto release = [](ArrowArrayStream* self) {
    delete static_cast<ExportedStream*>(self->private_data);
    self->release = nullptr;
  };
  stream = {&ExportedStream::fill<ArrowSchema>, &ExportedStream::fill<ArrowArray>,
            [](ArrowArrayStream* /*self*/) { return "out of memory"; }, release,
            new ExportedStream{std::move(table)}};
}

}  // namespace spillway
