#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/workloads/kinds.hpp>
#include <spillway/harness/workloads/sensors.hpp>
#include <spillway/harness/workloads/weather.hpp>

namespace spillway {
namespace {

constexpr WorkloadParameter kSites{"sites", "10", "places, each with one true series"};
constexpr WorkloadParameter kSensorsPerSite{"sensors", "4",
                                            "sensors at each site, which report every 10 minutes"};
constexpr WorkloadParameter kSensorDays{"days", "30", "days of reports"};
constexpr WorkloadParameter kFaulty{"faulty", "15%",
                                    "share of the time for which a sensor drifts, sticks or is noisy"};
constexpr WorkloadParameter kFaultSize{"fault-size", "4",
                                       "how far off a faulty sensor is; the truth swings by 5 each day"};
constexpr WorkloadParameter kHonest{
    "honest", "100%",
    "share of the faults that show in the stated quality; the others' is stated at other times"};
constexpr std::array kSensorsParameters{kSites, kSensorsPerSite, kSensorDays, kFaulty, kFaultSize, kHonest};

constexpr Time kFirstReport = 1'704'067'200;  // the start of 2024
constexpr Time kReportPeriod = 600;
constexpr std::uint64_t kReportsPerDay = 144;
constexpr double kReportsPerFault = 72;

// One sensor's faults, one after another.
class Faults {
 public:
  enum class Kind : std::uint8_t { None, Drift, Stuck, Noisy };

  struct Effect {
    double error = 0;
    double accuracy = 0;  // what an honest sensor would add to its statement
    double confidence = 0;
  };

  Faults(double share, double size, double honest, std::uint64_t seed)
      : onset_(share / (1 - share) / kReportsPerFault), size_(size), honest_(honest), random_(seed) {}

  Effect step(double truth) {
    if (random_.unit() < (kind_ == Kind::None ? onset_ : 1 / kReportsPerFault)) {
      kind_ = kind_ == Kind::None ? static_cast<Kind>(1 + random_.below(3)) : Kind::None;
      is_honest_ = random_.unit() < honest_;
      age_ = 0;
      strength_ = draw_normal(random_);
      stuck_at_ = truth;
    }
    ++age_;
    // A sensor knows how large its error may be, but not what it is.
    const double reach = size_ * std::sqrt(age_ / kReportsPerFault);
    if (kind_ == Kind::Drift) return {strength_ * reach, reach};
    if (kind_ == Kind::Stuck) return {stuck_at_ - truth, std::min(age_ / 6, 5.0)};
    if (kind_ == Kind::Noisy) return {size_ * draw_normal(random_), 0, size_};
    return {};
  }

  [[nodiscard]] bool is_honest() const { return is_honest_; }
  [[nodiscard]] std::string_view name() const {
    return std::array<std::string_view, 4>{"", "drift", "stuck", "noisy"}.at(static_cast<std::size_t>(kind_));
  }

 private:
  double onset_;
  double size_;
  double honest_;
  Random random_;
  Kind kind_ = Kind::None;
  bool is_honest_ = true;
  double age_ = 0;
  double strength_ = 0;
  double stuck_at_ = 0;
};

[[noreturn]] void refuse_as_join(const Options& /*given*/, std::uint64_t /*seed*/,
                                 const EventSink& /*sink*/) {
  refuse(
      "the workload sensors has no sides to join; write it with spillway generate, and use compare "
      "aggregate");
}

}  // namespace

[[gnu::cold]] void generate_sensors(const Options& parameters, std::uint64_t seed,
                                    const std::function<void(const SensorReport&)>& sink) {
  constexpr double kSoundOffset = 0.05;
  constexpr double kSoundNoise = 0.2;
  require_known(parameters, names_of(kSensorsParameters));
  const std::uint64_t sites = read_count(parameters, kSites, 1, 10'000);
  const std::uint64_t per_site = read_count(parameters, kSensorsPerSite, 1, 100);
  const std::uint64_t reports = read_count(parameters, kSensorDays, 1, 36'500) * kReportsPerDay;
  const double faulty = read_number(parameters, kFaulty, 0, 0.9);
  const double size = read_number(parameters, kFaultSize, 0, 1e6);
  const double honest = read_number(parameters, kHonest, 0, 1);

  // Each sensor has its real faults, and imagined ones that it states as often as it hides real ones.
  std::vector<Faults> faults;
  faults.reserve(2 * sites * per_site);
  while (faults.size() < 2 * sites * per_site)
    faults.emplace_back(faulty, size, honest, derive_seed(seed, faults.size() + 1));
  std::vector<double> weather(sites);
  Random random(seed);
  const auto rounded = [](double value) { return std::round(value * 100) / 100 + 0.0; };
  for (std::uint64_t report = 0; report < reports; ++report) {
    const double day = 2 * std::numbers::pi * static_cast<double>(report) / kReportsPerDay;
    for (std::uint64_t site = 0; site < sites; ++site) {
      weather[site] = 0.998 * weather[site] + 0.2 * draw_normal(random);
      const double truth = rounded(15 + 5 * std::sin(day + static_cast<double>(site)) + weather[site]);
      for (std::uint64_t sensor = site * per_site; sensor < (site + 1) * per_site; ++sensor) {
        Faults& real = faults[2 * sensor];
        Faults& imagined = faults[2 * sensor + 1];
        const Faults::Effect effect = real.step(truth);
        const Faults::Effect alarm = imagined.step(truth);
        const double shows = real.is_honest() ? 1 : 0;
        const double misleads = imagined.is_honest() ? 0 : 1;
        const double offset = kSoundOffset * (2 * Random(~derive_seed(seed, sensor + 1)).unit() - 1);
        sink({(kFirstReport + static_cast<Time>(report) * kReportPeriod) * 1'000'000'000, site + 1,
              sensor + 1,
              rounded(truth + effect.error + offset +
                      (real.name() == "stuck" ? 0 : kSoundNoise) * draw_normal(random)),
              truth, rounded(kSoundOffset + shows * effect.accuracy + misleads * alarm.accuracy),
              rounded(kSoundNoise + shows * effect.confidence + misleads * alarm.confidence), real.name()});
      }
    }
  }
}

Workload sensors_workload() {
  return {kSensorsName,
          "readings of sensors that drift, stick and turn noisy, with the truth; for aggregates",
          kSensorsParameters, &refuse_as_join};
}

}  // namespace spillway
