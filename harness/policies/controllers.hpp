#pragma once

#include <memory>
#include <span>

#include <spillway/algorithms/control/controller.hpp>
#include <spillway/algorithms/control/dropper.hpp>

namespace spillway {

struct DropperEntry {
  ControllerInfo info;
  std::unique_ptr<Dropper> (*make)(const JoinConfig&);
};

// The first of each is the plainest.
std::span<const ControllerEntry> controllers();
std::span<const DropperEntry> droppers();

}  // namespace spillway
