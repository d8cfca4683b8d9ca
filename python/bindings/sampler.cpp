#include <cmath>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/key_table.hpp>
#include <spillway/python/bindings/policies.hpp>

namespace spillway {
namespace {

struct PythonReading {
  Time time;
  Pane pane;
  nb::str group;
  double value;
  std::vector<double> values;
  double prior_weight;
  Quality quality;
};

class PythonSampler {
 public:
  static constexpr SamplerInfo kInfo{};

  PythonSampler(const SamplerSetup& setup, const PythonMaker& maker)
      : name_(setting(maker.argument) + " " + maker.name),
        group_names_(setup.group_names),
        columns_(setup.columns()) {
    using namespace nb::literals;
    object_ = (*maker.start)("seed"_a = setup.seed, "rate"_a = setup.rate);
    offer_ = object_.attr("offer");
  }

  Verdict offer(const Reading& reading, Pane pane) {
    std::vector<double> values(columns_);
    for (std::uint32_t column = 0; column < columns_; ++column) values[column] = reading.value_in(column);
    const nb::object given = offer_(PythonReading{
        reading.time, pane, to_python(group_names_ ? format_group(group_names_(reading.group)) : ""),
        reading.value, std::move(values), reading.prior_weight(), quality_or_plain(reading)});
    constexpr double kLeastWeight = 1 - 1e-9;
    double weight = 0;
    // True or a probability would pass for a weight, and every sum would then be too low.
    const bool is_truth =
        !PyFloat_Check(given.ptr()) && !PyLong_CheckExact(given.ptr()) &&
        std::string_view(nb::inst_name(given).c_str()).find("bool") != std::string_view::npos;
    if (!given.is_none() && (is_truth || !nb::try_cast(given, weight) ||
                             (weight != 0 && weight < kLeastWeight) || !std::isfinite(weight)))
      refuse(
          "{}: offer() gave {}; it must give 0 to drop a reading, or 1 / its probability to keep "
          "it",
          name_, in_quotes(nb::repr(given).c_str()));
    return {weight};
  }

  void set_rate(double rate) { object_.attr("rate") = rate; }

 private:
  std::string name_;
  NameSource group_names_;
  std::uint32_t columns_;
  nb::object object_;
  nb::object offer_;
};

class PythonSamplerAggregate final : public BatchAggregate {
 public:
  PythonSamplerAggregate(const PythonMaker& maker, const SamplerSetup& setup) : threads_(maker.threads) {
    const HookThreads::Scope scope(*threads_);
    aggregate_ = share_across_threads<Inner>(setup, maker);
  }

  void push(std::span<const Reading> readings, AggregateLog& log) override {
    const HookThreads::Scope scope(*threads_);
    aggregate_->push(readings, log);
  }
  void set_rate(double rate) override {
    const HookThreads::Scope scope(*threads_);
    aggregate_->set_rate(rate);
  }

  void finish(AggregateLog& log) override { aggregate_->finish(log); }
  [[nodiscard]] SampleCounts counts() const override { return aggregate_->counts(); }
  [[nodiscard]] std::size_t window_bytes() const override { return aggregate_->window_bytes(); }
  void set_drain(const std::function<void()>& drain) override { aggregate_->set_drain(drain); }

 private:
  using Inner = WeightedAggregate<PythonSampler>;

  std::shared_ptr<HookThreads> threads_;
  std::shared_ptr<Inner> aggregate_;
};

}  // namespace

SamplerEntry python_sampler(std::shared_ptr<const PythonMaker> maker) {
  const SamplerInfo info{maker->name, "written in Python"};
  return {.info = info,
          .make =
              [maker = std::move(maker)](const SamplerSetup& setup) {
                return std::make_unique<PythonSamplerAggregate>(*maker, setup);
              },
          .is_interpreted = true};
}

void bind_samplers(nb::module_& module) {
  nb::class_<PythonReading>(module, "Reading", nb::is_final(), "One row of an aggregate's input.")
      .def_ro("time", &PythonReading::time)
      .def_ro("pane", &PythonReading::pane)
      .def_ro("group", &PythonReading::group)
      .def_ro("value", &PythonReading::value)
      .def_ro("values", &PythonReading::values)
      .def_ro("prior_weight", &PythonReading::prior_weight)
      .def_prop_ro("accuracy", [](const PythonReading& self) { return self.quality.accuracy; })
      .def_prop_ro("confidence", [](const PythonReading& self) { return self.quality.confidence; })
      .def_prop_ro("completeness", [](const PythonReading& self) { return self.quality.completeness; });
}

}  // namespace spillway
