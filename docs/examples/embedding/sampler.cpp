#include <iostream>
#include <string>

#include <spillway/spillway.hpp>

int main() try {
  // Keep a tenth of each sensor's readings, for hourly means.
  spillway::StreamSampler<std::string> sampler({.rate = 0.1, .window = 3600});
  double sum = 0;
  double count = 0;
  for (int second = 0; second < 3600; ++second) {
    if (second == 1800) sampler.set_rate(0.05);  // the load has doubled
    const double celsius = 20 + second / 360.0;
    if (const spillway::Decision kept = sampler.offer(second, "boiler", celsius)) {
      sum += kept.weight * celsius;
      count += kept.weight;
    }
  }
  std::cout << "mean: " << sum / count << '\n';  // close to the exact 25
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
