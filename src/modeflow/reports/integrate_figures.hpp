#pragma once

#include <vector>

#include "modeflow/model/figure.hpp"
#include "modeflow/study/integrate.hpp"

// Either list is empty where there is nothing to show.
namespace modeflow {

// Errors over time and over presentations, under each schedule.
std::vector<Figure> course_figures(const Integration& integration);

// The items that suffer most, and those that the new ones draw on.
std::vector<Figure> item_figures(const Integration& integration);

}  // namespace modeflow
