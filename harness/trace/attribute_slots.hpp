#pragma once

#include <spillway/harness/trace/event.hpp>

namespace spillway {

// Where a join's rows have what their tuples carry.
class AttributeSlots {
 public:
  explicit AttributeSlots(const Roles& roles)
      : weight_(roles.slot(role::kWeight)),
        completeness_(roles.slot(role::kCompleteness)),
        class_(roles.slot(role::kClass)),
        size_(roles.size_slot()) {}

  [[nodiscard]] bool are_any() const { return weight_ || completeness_ || class_ || size_; }

  [[nodiscard]] Attributes of(const RowEvent& event) const {
    return {.weight = role::kWeight.rule.allows(event.number(weight_)) ? event.number(weight_) : 1,
            .completeness = event.number(completeness_),
            .class_hash = event.hashed(class_).hash,
            .size = size_ ? whole_bytes(event.number(size_)) : 1,
            .waiting_bytes = event.waiting_bytes};
  }

 private:
  RoleSlot weight_;
  RoleSlot completeness_;
  RoleSlot class_;
  RoleSlot size_;
};

}  // namespace spillway
