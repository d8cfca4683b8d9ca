#pragma once

#include <vector>

#include <spillway/harness/formats/cells/column_styles.hpp>
#include <spillway/harness/formats/text/table_file.hpp>

namespace spillway {

// Looks at the file's first rows. If those leave a column of numbers or dates in doubt, it reads on until the
// doubt is settled: through a file that can be read twice, or through the first bytes of a live pipe.
std::vector<ColumnEvidence> gather_evidence(TableFile& file, const InputFile& input,
                                            const WantedNames& wanted, const Binding& binding,
                                            const ReadOptions& options, Context& context);

inline std::optional<char> delimiter_of(const Dialect& dialect) {
  return dialect.is_json ? std::nullopt : std::optional(dialect.syntax.delimiter);
}

}  // namespace spillway
