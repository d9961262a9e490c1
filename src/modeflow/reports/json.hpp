#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace modeflow {

struct Experiment;

using Json = nlohmann::ordered_json;

// How every JSON file begins: {"format": 1, "version": ..., "command": ...}.
Json json_document(const std::string& command);

// All settings of a resolved experiment.
Json settings_json(const Experiment& experiment);

// Indented, with a final newline. Numbers read back exactly.
std::string json_text(const Json& document);

}  // namespace modeflow
