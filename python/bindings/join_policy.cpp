#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/key_table.hpp>
#include <spillway/harness/trace/side_names.hpp>
#include <spillway/python/bindings/policies.hpp>

namespace spillway {
namespace {

struct PythonTuple {
  nb::str key;
  nb::str side;
  Time time;
  std::uint64_t number;
  Attributes attributes;
  Slot slot = kNoSlot;
};

// A pool's tuples as a sequence, the oldest first. It is valid during one call of `victim`.
struct PoolView {
  const HeldTuples* held = nullptr;
  const std::vector<nb::object>* tuples = nullptr;  // by slot
  Pool pool = Pool::Both;
  std::uint64_t call = 0;

  [[nodiscard]] const HeldTuples& valid() const {
    if (held == nullptr) refuse("the held tuples can be read only during victim(); keep list(held) instead");
    return *held;
  }
};

// Merges the two sides' lists, from either end.
class PoolCursor {
 public:
  PoolCursor(const PoolView& view, bool is_backward)
      : view_(view), call_(view.call), is_backward_(is_backward) {
    for (const Side side : kSides) {
      const TupleList& list = view.valid().side(side);
      if (covers(view.pool, side)) next_[side] = is_backward ? list.newest : list.oldest;
    }
  }

  nb::object next() {
    if (call_ != view_.call)
      refuse("the held tuples have changed since this iterator was made; make another");
    const HeldTuples& held = view_.valid();
    auto& [left, right] = next_.values;
    if (left == kNoSlot && right == kNoSlot) throw nb::stop_iteration();
    const bool takes_left =
        right == kNoSlot || (left != kNoSlot && (held[left].sequence < held[right].sequence) != is_backward_);
    Slot& slot = takes_left ? left : right;
    return (*view_.tuples)[std::exchange(slot,
                                         is_backward_ ? held[slot].in_side.older : held[slot].in_side.newer)];
  }

 private:
  const PoolView& view_;
  std::uint64_t call_;
  bool is_backward_;
  PerSide<Slot> next_;
};

// Walks from the nearer end.
nb::list tuples_in(const PoolView& view, const nb::slice& slice) {
  const std::size_t size = view.valid().size(view.pool);
  const auto [start, stop, step, count] = slice.compute(size);
  nb::list tuples;
  if (count == 0) return tuples;
  const Py_ssize_t last = start + step * static_cast<Py_ssize_t>(count - 1);
  const bool is_backward = std::cmp_greater(start + last, size);
  PoolCursor cursor(view, is_backward);
  Py_ssize_t skipped =
      is_backward ? static_cast<Py_ssize_t>(size) - 1 - std::max(start, last) : std::min(start, last);
  for (std::size_t taken = 0; taken < count; ++taken, skipped = std::abs(step) - 1) {
    for (; skipped > 0; --skipped) cursor.next();
    tuples.append(cursor.next());
  }
  if (is_backward == (step > 0)) tuples.reverse();
  return tuples;
}

nb::object tuple_at(const PoolView& view, Py_ssize_t index) {
  const auto size = static_cast<Py_ssize_t>(view.valid().size(view.pool));
  if (index < -size || index >= size) throw nb::index_error("there is no held tuple at that place");
  const Py_ssize_t place = (index + size) % size;
  return tuples_in(view, nb::slice(place, place + 1))[0];
}

// The events that the operator is being given, in which the policy finds an arrival's key.
struct PushedEvents {
  std::span<const JoinEvent> events;
  std::uint64_t first = 0;
};

class PythonPolicy : public JoinHooks {
 public:
  PythonPolicy(const PythonMaker& maker, const JoinSetup& setup, const PushedEvents& pushed)
      : name_(setting(maker.argument) + " " + maker.name), key_names_(setup.key_names), pushed_(&pushed) {
    const JoinConfig& config = setup.config;
    using namespace nb::literals;
    object_ = (*maker.start)("seed"_a = config.seed, "memory"_a = tuples_told_to_policy(config),
                             "between"_a = nb::make_tuple(config.interval.lower, config.interval.upper));
    // One that is still the base class's does nothing.
    const nb::object base = nb::module_::import_("spillway._policies").attr("Policy");
    const auto hook = [&](const char* name) {
      nb::object bound = object_.attr(name);
      return nb::getattr(bound, "__func__", nb::none()).is(base.attr(name)) ? nb::object() : bound;
    };
    observe_ = hook("observe");
    admitted_ = hook("admitted");
    matched_ = hook("matched");
    leaving_ = hook("leaving");
    victim_ = object_.attr("victim");
  }

  void observe(const Arrival& arrival, const HeldTuples& /*held*/) {
    const std::uint32_t key = pushed_->events[arrival.sequence - pushed_->first].key;
    arrival_ = nb::cast(PythonTuple{to_python(format_key(key_names_(key))), sides_[arrival.side],
                                    arrival.time, arrival.sequence, arrival.attributes});
    if (observe_) observe_(arrival_);
  }

  void admitted(Slot slot, const Arrival& /*arrival*/, const HeldTuples& /*held*/) {
    nb::inst_ptr<PythonTuple>(arrival_)->slot = slot;
    grown_to(tuples_, slot) = arrival_;
    if (admitted_) admitted_(arrival_);
  }

  void matched(Slot slot, const HeldTuples& /*held*/) {
    if (matched_) matched_(tuples_[slot]);
  }

  void leaving(Slot slot, Departure why, const HeldTuples& /*held*/) {
    if (leaving_) leaving_(tuples_[slot], why == Departure::Shed);
    tuples_[slot].reset();
  }

  void resized(std::size_t memory) { object_.attr("memory") = memory; }

  Slot victim(Pool pool, const HeldTuples& held) {
    const auto expire = [](PoolView* view) { view->held = nullptr; };
    const std::unique_ptr<PoolView, decltype(expire)> view(nb::inst_ptr<PoolView>(view_), expire);
    *view = {&held, &tuples_, pool, view->call + 1};
    const nb::object chosen = victim_(view_);
    const Slot slot = nb::isinstance<PythonTuple>(chosen) ? nb::inst_ptr<PythonTuple>(chosen)->slot : kNoSlot;
    if (!held.holds(slot, pool) || !tuples_[slot].is(chosen))
      refuse("{}: victim() gave {}; it must give one of the tuples in its argument", name_,
             in_quotes(nb::repr(chosen).c_str()));
    return slot;
  }

 private:
  std::string name_;
  NameSource key_names_;
  const PushedEvents* pushed_;
  nb::object object_;
  nb::object observe_;
  nb::object admitted_;
  nb::object matched_;
  nb::object leaving_;
  nb::object victim_;
  PerSide<nb::str> sides_{{nb::str(name_of(Side::Left)), nb::str(name_of(Side::Right))}};
  nb::object view_ = nb::cast(PoolView{});
  nb::object arrival_;
  std::vector<nb::object> tuples_;  // by slot
};

class PythonPolicyJoin final : public BatchJoin {
 public:
  PythonPolicyJoin(const PythonMaker& maker, const JoinSetup& setup) : threads_(maker.threads) {
    const HookThreads::Scope scope(*threads_);
    join_ = share_across_threads<Inner>(setup.config, PythonPolicy(maker, setup, pushed_));
  }

  void push(std::span<const JoinEvent> events, JoinLog* log) override {
    const HookThreads::Scope scope(*threads_);
    pushed_ = {events, counts().events};
    join_->push(events, log);
  }
  void end_tick(JoinLog* log) override {
    const HookThreads::Scope scope(*threads_);
    join_->end_tick(log);
  }
  void finish(JoinLog* log) override {
    const HookThreads::Scope scope(*threads_);
    join_->finish(log);
  }
  void resize(std::size_t memory, JoinLog* log) override {
    const HookThreads::Scope scope(*threads_);
    join_->resize(memory, log);
  }

  [[nodiscard]] const JoinCounts& counts() const override { return join_->counts(); }
  [[nodiscard]] std::size_t statistics_bytes() const override { return 0; }
  [[nodiscard]] std::size_t footprint() const override { return join_->footprint(); }

 private:
  using Inner = BatchJoinOf<PythonPolicy, StoreKind::General>;

  std::shared_ptr<HookThreads> threads_;
  PushedEvents pushed_;
  std::shared_ptr<Inner> join_;
};

}  // namespace

JoinPolicyEntry python_policy(std::shared_ptr<const PythonMaker> maker) {
  const JoinPolicyInfo info{maker->name, "written in Python"};
  return {.info = info,
          .make = [maker = std::move(maker)](
                      const JoinSetup& setup) { return std::make_unique<PythonPolicyJoin>(*maker, setup); },
          .is_interpreted = true};
}

void bind_policies(nb::module_& module) {
  nb::class_<PythonTuple>(module, "Tuple", nb::dynamic_attr(), nb::is_final(),
                          "One event of a join. A policy may keep notes on it, as further attributes.")
      .def_ro("time", &PythonTuple::time)
      .def_ro("key", &PythonTuple::key)
      .def_ro("side", &PythonTuple::side)
      .def_ro("number", &PythonTuple::number)
      .def_prop_ro("weight", [](const PythonTuple& self) { return self.attributes.weight; })
      .def_prop_ro("completeness", [](const PythonTuple& self) { return self.attributes.completeness; })
      .def_prop_ro("class_hash", [](const PythonTuple& self) { return self.attributes.class_hash; })
      .def_prop_ro("size", [](const PythonTuple& self) { return self.attributes.size; })
      .def("__repr__", [](const PythonTuple& self) {
        return nb::str("<{} tuple {} at {} with key {!r}>")
            .format(self.side, self.number, self.time, self.key);
      });
  nb::class_<PoolCursor>(module, "HeldIterator", nb::is_final())
      .def("__iter__", [](nb::object self) { return self; })
      .def("__next__", &PoolCursor::next);
  nb::class_<PoolView>(module, "Held", nb::is_final(),
                       "The tuples that compete for the memory, the oldest first.")
      .def_prop_ro("now", [](const PoolView& self) { return self.valid().now(); })
      .def("__len__", [](const PoolView& self) { return self.valid().size(self.pool); })
      .def("__getitem__", &tuple_at)
      .def("__getitem__", &tuples_in)
      .def(
          "__iter__", [](const PoolView& self) { return PoolCursor(self, false); }, nb::keep_alive<0, 1>())
      .def(
          "__reversed__", [](const PoolView& self) { return PoolCursor(self, true); },
          nb::keep_alive<0, 1>());
  bind_samplers(module);
}

}  // namespace spillway
