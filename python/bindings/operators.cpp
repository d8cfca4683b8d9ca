#include <chrono>

#include <spillway/harness/push/pushed_join.hpp>
#include <spillway/harness/push/pushed_sampler.hpp>
#include <spillway/harness/push/pushed_settings.hpp>
#include <spillway/python/bindings/request.hpp>
#include <spillway/python/bindings/tables.hpp>

namespace spillway {
namespace {

// Keeps an operator from being called by its own policy, or by two threads at once.
template <class Operator>
class Exclusive {
 public:
  explicit Exclusive(nb::handle request)
      : operator_(request_from(request, std::make_shared<HookThreads>())) {}

  // The interpreter's lock is held when it is taken, and when it is given back.
  auto take() {
    if (std::exchange(is_busy_, true))
      refuse("this object is in the middle of another call; use it from one place at a time");
    const auto give_back = [this](Operator* /*own*/) { is_busy_ = false; };
    return std::unique_ptr<Operator, decltype(give_back)>(&operator_, give_back);
  }

  // Calls `work(operator, tables, context, poll)` without the lock. Gives its table and its notes.
  template <class Work>
  nb::tuple run_batch(const nb::dict& sources, Work work) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds kBetweenPolls{50};
    const auto own = take();
    Context context({.style = &as_argument});
    const std::shared_ptr<const GivenTables> tables = given_tables(sources, context);
    // Python hears of Ctrl-C only when the calling thread asks.
    const std::function<void()> poll = [&, last = Clock::now()]() mutable {
      if (Clock::now() - last < kBetweenPolls) return;
      const nb::gil_scoped_acquire lock;
      if (PyErr_CheckSignals() != 0) nb::raise_python_error();
      last = Clock::now();
    };
    BuiltTable table;
    {
      const nb::gil_scoped_release unlocked;
      table = work(*own, tables, context, poll);
    }
    return nb::make_tuple(Columns(std::move(table)), notes_of(context));
  }

 private:
  Operator operator_;
  bool is_busy_ = false;
};

// The caller keeps the payloads, where the garbage collector can see them.
class PythonJoin : public Exclusive<PushedJoin> {
 public:
  using Exclusive::Exclusive;

  nb::list push(const nb::dict& payloads, bool is_right, const PushedTime& time, std::string_view key,
                nb::handle payload, double weight, double completeness, double size,
                std::string_view class_name) {
    for (const auto& [own, value] :
         {std::pair{&role::kWeight, weight}, {&role::kCompleteness, completeness}, {&role::kSize, size}})
      require_allowed(*own, value);
    const auto join = take();
    const Side side = is_right ? Side::Right : Side::Left;
    const std::int64_t row = join->next_row(side);
    const PushedJoin::Outcome& outcome =
        join->push(side, time, key,
                   {weight, completeness, class_name.empty() ? 0 : hash_key(class_name), whole_bytes(size)});
    payloads[place_of(side, row)] = payload;
    nb::list results = results_of(outcome, payloads);
    if (outcome.held[side].empty()) nb::del(payloads[place_of(side, row)]);
    return results;
  }

  nb::list finish(const nb::dict& payloads) {
    const auto join = take();
    return results_of(join->finish(), payloads);
  }

  void set_memory(const nb::dict& payloads, std::size_t tuples) {
    const auto join = take();
    results_of(join->set_memory(tuples), payloads);
  }

  nb::tuple push_batch(const std::vector<std::string>& names, const nb::dict& sources, bool is_last) {
    return run_batch(sources, [&](PushedJoin& join, const auto& tables, Context& context, const auto& poll) {
      return join.push_tables(names, tables, is_last, context, poll);
    });
  }

  nb::dict counts() {
    const JoinCounts counts = take()->counts();
    nb::dict fields;
    for (const auto& [name, count] : {std::pair{"events", counts.events},
                                      {"results", counts.results},
                                      {"shed", counts.shed},
                                      {"late", counts.late},
                                      {"unmatched", counts.unmatched},
                                      {"unknown", counts.unknown},
                                      {"peak_memory", counts.peak_memory}})
      fields[name] = count;
    return fields;
  }

 private:
  static nb::int_ place_of(Side side, std::int64_t row) { return nb::int_(2 * row + static_cast<int>(side)); }

  // It also lets go of the payloads whose tuples have left.
  static nb::list results_of(const PushedJoin::Outcome& outcome, const nb::dict& payloads) {
    const auto payload = [&](Side side, std::size_t result) {
      const std::int64_t row = outcome.results[side][result];
      return row >= 0 ? nb::object(payloads[place_of(side, row)]) : nb::none();
    };
    nb::list results;
    for (std::size_t at = 0; at < outcome.results[Side::Left].size(); ++at)
      results.append(nb::make_tuple(payload(Side::Left, at), payload(Side::Right, at)));
    for (const Side side : kSides) {
      for (const std::int64_t row : outcome.gone[side]) payloads.attr("pop")(place_of(side, row), nb::none());
    }
    return results;
  }
};

using PythonStreamSampler = Exclusive<PushedSampler>;

nb::tuple offer_batch(PythonStreamSampler& self, const std::string& name, const nb::dict& sources) {
  return self.run_batch(sources,
                        [&](PushedSampler& sampler, const auto& tables, Context& context, const auto& poll) {
                          return sampler.offer_table(name, tables, context, poll);
                        });
}

}  // namespace

void bind_operators(nb::module_& module) {
  using nb::arg;
  nb::class_<PythonJoin>(module, "Join")
      .def(nb::init<nb::handle>())
      .def("push", &PythonJoin::push, arg(), arg(), arg(), arg(), arg().none(), arg(), arg(), arg(), arg())
      .def("push_batch", &PythonJoin::push_batch)
      .def("finish", &PythonJoin::finish)
      .def("set_memory", &PythonJoin::set_memory)
      .def("memory", [](PythonJoin& self) { return self.take()->memory(); })
      .def("size", [](PythonJoin& self) { return self.take()->size(); })
      .def("counts", &PythonJoin::counts);
  using Sampler = PythonStreamSampler;
  nb::class_<Sampler>(module, "Sampler")
      .def(nb::init<nb::handle>())
      .def("number_columns", [](Sampler& self) { return self.take()->number_columns(); })
      .def("values", [](Sampler& self) { return self.take()->values(); })
      .def("offer",
           [](Sampler& self, const PushedTime& time, std::string_view group,
              const std::vector<double>& numbers) { return self.take()->offer(time, group, numbers); })
      .def("offer_batch", &offer_batch)
      .def("set_rate", [](Sampler& self, double rate) { self.take()->set_rate(rate); })
      .def("rate", [](Sampler& self) { return self.take()->rate(); })
      .def("groups", [](Sampler& self) { return self.take()->groups(); })
      .def("forget", [](Sampler& self, std::string_view group) { self.take()->forget(group); });
}

}  // namespace spillway
