#include <string_view>

#include <spillway/harness/formats/arrow/arrow_source.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

ArrowStream read_arrow_stream(const std::function<void(ArrowArrayStream&)>& start, const std::string& name) {
  const auto owned = std::make_shared<ArrowOwned<ArrowArrayStream>>();
  ArrowArrayStream* stream = owned->reset();
  start(*stream);
  const auto check = [owned, stream, name](int status) {
    if (status == 0) return;
    const char* why = stream->get_last_error(stream);
    refuse("{} is damaged ({}); copy or export it again", name,
           printable(split(why != nullptr && *why != '\0' ? why : "?", '\n').at(0)));
  };
  ArrowOwned<ArrowSchema> schema;
  check(stream->get_schema(stream, schema.reset()));
  if (std::string_view(schema->format) != "+s") refuse("{} is a single column; give a table", name);
  return {leaves_of(*schema), [stream, check]() -> ArrowBatch {
            const auto batch = std::make_shared<ArrowOwned<ArrowArray>>();
            check(stream->get_next(stream, batch->reset()));
            if ((*batch)->release == nullptr) return nullptr;
            return {batch, &**batch};
          }};
}

ArrowSource hold_in_memory(const ArrowStream& stream) {
  const auto batches = std::make_shared<std::vector<ArrowBatch>>();
  while (ArrowBatch batch = stream.next()) batches->push_back(std::move(batch));
  return {stream.leaves, [all = stream.leaves, batches](std::span<const std::size_t> leaves) {
            ArrowStream some{{}, [batches, at = std::size_t{0}]() mutable {
                               return at < batches->size() ? (*batches)[at++] : nullptr;
                             }};
            for (const std::size_t leaf : leaves) some.leaves.push_back(all[leaf]);
            return some;
          }};
}

std::int64_t count_rows(const ArrowSource& source) {
  std::int64_t rows = 0;
  for (const ArrowStream stream = source.open({}); const ArrowBatch batch = stream.next();)
    rows += batch->length;
  return rows;
}

}  // namespace spillway
