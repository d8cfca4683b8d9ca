#pragma once

#include <span>
#include <string_view>

#include <spillway/harness/formats/cells/column_styles.hpp>
#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/table/column_profile.hpp>

namespace spillway {

// What kinds of value some cells hold. Most of them lie in `buffer`.
ColumnProfile profile_cells(std::span<const std::string_view> cells, std::string_view buffer,
                            const ColumnStyle& style, const MissingValues& missing);

}  // namespace spillway
