#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

namespace modeflow {

struct Experiment;

using Json = nlohmann::ordered_json;

// How every JSON file begins: {"format": 1, "version": ..., "command": ...}.
Json json_document(const std::string& command);

// All settings of a resolved experiment.
Json settings_json(const Experiment& experiment);

// {name: value, ...}, for names that all differ.
Json named_values_json(const std::vector<std::string>& names, std::span<const double> values);

// Indented, with a final newline. Numbers read back exactly; one that is not finite is null.
std::string json_text(const Json& document);

}  // namespace modeflow
