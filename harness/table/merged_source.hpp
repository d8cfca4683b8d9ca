#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

using OpenPart = std::function<std::unique_ptr<BatchSource>(std::size_t part)>;

// Is given a part's times, batch by batch. It adds the places, from 0, of the rows whose clock is wrong, and
// says whether it needs later rows to judge some.
using ClockCheck =
    std::function<bool(const TableSchema&, const Column& times, std::set<std::uint64_t>& wrong)>;

// Several tables with the same columns as one stream, merged by the time in that column of the request, and
// among equal times by their order. A part is open only while its times are due. Its schema has the name of
// the part that gave the last batch. Each part gets a copy of `check`, if there is one, and a row with a
// wrong clock is due at once, so that it holds back no other.
std::unique_ptr<BatchSource> merge_by_time(std::string name, std::size_t parts, OpenPart open,
                                           std::optional<std::size_t> time, ClockCheck check = {});

// Throws UserError unless the rows of both can be written as one table.
void require_same_form(const TableSchema& first, const TableSchema& other);

}  // namespace spillway
