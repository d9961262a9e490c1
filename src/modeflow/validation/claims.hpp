#pragma once

#include <string>
#include <vector>

#include "modeflow/validation/check.hpp"

// The rules by which a check's tolerance follows from its kind. None of them looks at how near the result is.
namespace modeflow::suite {

struct Tolerance {
  CheckKind kind = CheckKind::exact;
  double value = 0;
  std::string reason;
};

// The ode_tolerance of runs that are held to rounding().
inline constexpr double tight_ode_tolerance = 1e-12;

Tolerance rounding();
// For a curve that `theory` calls approximate.
Tolerance stated_by_theory(double expected_error);
// For a published value that the text qualifies: "about", "virtually", "nearly exactly".
Tolerance a_tenth_of(double published);
// For a claim in words, measured as the share of networks in which it holds and expected to be 1.
Tolerance nine_in_ten();
// Relative, for the half-time of a mode that grows from random weights to `final_strength`.
Tolerance random_start(double final_strength, double a0);
// Against an independent median of 12 gradient flows, printed to `last_digit`. `networks` are our values,
// from descent, whose relative error is `step_error`.
Tolerance independent_median(const std::vector<double>& networks, double last_digit, double step_error);

// Of the values' mean.
double standard_error(const std::vector<double>& values);

// A Check, with its id lacking the suite's name.
struct Claim {
  std::string id;
  std::string claim;
  std::string source;
  std::string figure;
  std::string measure;
  double measured = 0;
  double expected = 0;
  Tolerance tolerance;
  CheckControl control;
};

// Both put `result.name` before the id.
void add_check(SuiteResult& result, Claim claim);
void add_discrepancy(SuiteResult& result, Discrepancy discrepancy);

// "McClelland, McNaughton and Lampinen (2020), " and the place.
std::string paper(const std::string& place);
inline constexpr const char* scipy = "an independent SciPy computation";

}  // namespace modeflow::suite
