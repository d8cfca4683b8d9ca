#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <spillway/core/quality/quality.hpp>

namespace spillway {

// A sum that carries what each addition rounds off (Knuth's TwoSum).
struct AccurateSum {
  double sum = 0;
  double lost = 0;

  void add(double term) {
    const double next = sum + term;
    const double taken = next - sum;
    lost += (sum - (next - taken)) + (term - taken);
    sum = next;
  }
  void merge(const AccurateSum& other) {
    add(other.sum);
    lost += other.lost;
  }
  [[nodiscard]] double value() const { return sum + lost; }
};

// A sum of squares of the form (a - centre × b), for a centre that is known only later.
struct Squares {
  double aa = 0;
  double ab = 0;
  double bb = 0;

  void add(double a, double b) { *this = {aa + a * a, ab + a * b, bb + b * b}; }
  // Adds factor × (distance - centre)².
  void add_weighted(double distance, double factor) {
    *this = {aa + factor * distance * distance, ab + factor * distance, bb + factor};
  }
  // The other's distances are measured from `shift`.
  void merge(const Squares& other, double shift) {
    *this = {aa + other.about(-shift), ab + other.ab + shift * other.bb, bb + other.bb};
  }
  [[nodiscard]] double about(double centre) const {
    return std::max(aa - centre * (2 * ab - centre * bb), 0.0);
  }
};

// All that an answer needs of one group's weighted tuples. Squares are taken about the first value that
// counts in them, so that a large offset cancels before it can swamp them.
struct Summary {
  std::uint64_t kept = 0;
  double plain_origin = 0;
  double origin = 0;  // of the other squares, in which a tuple that was sure to stay has no part
  AccurateSum count;
  AccurateSum total;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  Squares plain;     // each kept tuple once
  Squares sampling;  // each by w(w - 1), the variance of its draw
  QualitySum quality;
  std::uint64_t seen = 0;
  double span = 0;       // the time that a series' lines cover, where a mean is weighted by it
  double area = 0;       // under those lines
  bool is_void = false;  // it lacks tuples that no weight makes up for

  // A value that counts towards the answer, whether or not a tuple had it.
  void add_value(double value, double weight) {
    count.add(weight);
    total.add(weight * value);
    least = std::min(least, value);
    most = std::max(most, value);
  }

  void add_kept(double value, double weight) {
    if (kept++ == 0) plain_origin = value;
    if (sampling.bb == 0) origin = value;
    add_value(value, weight);
    plain.add_weighted(value - plain_origin, 1);
    sampling.add_weighted(value - origin, weight * (weight - 1));
  }

  void merge(const Summary& other) {
    if (kept == 0) plain_origin = other.plain_origin;
    if (sampling.bb == 0) origin = other.origin;
    kept += other.kept;
    count.merge(other.count);
    total.merge(other.total);
    least = std::min(least, other.least);
    most = std::max(most, other.most);
    plain.merge(other.plain, other.plain_origin - plain_origin);
    sampling.merge(other.sampling, other.origin - origin);
    quality.merge(other.quality);
    seen += other.seen;
    span += other.span;
    area += other.area;
    is_void = is_void || other.is_void;
  }
};

}  // namespace spillway
