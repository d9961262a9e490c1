#include "modeflow/validation/claims.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "modeflow/base/statistics.hpp"

namespace modeflow::suite {

Tolerance rounding() {
  return {CheckKind::exact, 1e-8,
          "Half of a double's 16 digits. The other half is left for rounding and the solver's steps."};
}

Tolerance stated_by_theory(double expected_error) {
  return {CheckKind::approximation, expected_error,
          "The error that the theory engine states beforehand, from how unbalanced the random start is."};
}

Tolerance a_tenth_of(double published) {
  return {CheckKind::replication, std::abs(published) / 10,
          "The paper gives this roughly, and every such value is held to 10%."};
}

Tolerance nine_in_ten() {
  return {CheckKind::replication, 0.1, "A claim in words must hold in at least nine cases out of ten."};
}

Tolerance random_start(double final_strength, double a0) {
  return {CheckKind::approximation, std::numbers::ln2 / std::log(final_strength / a0),
          "Random weights start a mode within a factor of 2 of a0, which moves its half-time by a share of "
          "ln 2 / ln(strength / a0)."};
}

Tolerance independent_median(const std::vector<double>& networks, double last_digit, double step_error) {
  constexpr double independent_seeds = 12;
  // A normal sample's median has the variance (π/2)·σ²/n.
  const double both_samples = 1 + static_cast<double>(networks.size()) / independent_seeds;
  const double sampling = standard_error(networks) * std::sqrt(std::numbers::pi / 2 * both_samples);
  return {
      CheckKind::cross_implementation,
      last_digit / 2 + 4 * sampling + step_error * std::abs(median(networks)),
      fmt::format("Half of the reference's last digit, plus four standard errors because its 12 seeds are "
                  "not ours, plus {:.1f}% (learning rate × fastest rate) for the finite steps.",
                  100 * step_error)};
}

double standard_error(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (count - 1) / count);
}

void add_check(SuiteResult& result, Claim claim) {
  result.checks.push_back({.id = result.name + "." + claim.id,
                           .claim = std::move(claim.claim),
                           .source = std::move(claim.source),
                           .kind = claim.tolerance.kind,
                           .measure = std::move(claim.measure),
                           .measured = claim.measured,
                           .expected = claim.expected,
                           .tolerance = claim.tolerance.value,
                           .tolerance_reason = std::move(claim.tolerance.reason),
                           .control = std::move(claim.control),
                           .figure = std::move(claim.figure)});
}

void add_discrepancy(SuiteResult& result, Discrepancy discrepancy) {
  discrepancy.id = result.name + "." + discrepancy.id;
  result.discrepancies.push_back(std::move(discrepancy));
}

std::string paper(const std::string& place) {
  return "McClelland, McNaughton and Lampinen (2020), " + place;
}

}  // namespace modeflow::suite
