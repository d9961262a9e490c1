#pragma once

#include <string>
#include <vector>

#include "modeflow/model/experiment.hpp"

namespace modeflow {

// "canary can sing". Names are compared exactly.
struct Fact {
  std::string item;
  std::string relation;
  std::string attribute;
  double target = 1;
  std::string place;  // for messages, such as "facts.csv:12"
};
using Facts = std::vector<Fact>;

// "canary can": the name of a row of the data.
std::string pattern_name(const std::string& item, const std::string& relation);

// What a network is told from the start, and what each phase adds for itself and the phases that follow it.
//
// A row of the data is a pattern: an item and a relation that some fact names together. Its target is 0 for
// every attribute that no fact gives it. Units for all items and attributes exist from the start.
struct Curriculum {
  Facts known;
  std::vector<Facts> added;  // by phase; may be shorter than the phases
};

// Refuses an added fact whose relation no known fact has.
void require_known_relations(const Facts& known, const Facts& added);

// Sets the data and the inputs. Items and relations keep the order in which they first appear; attributes go
// by table, relation and name.
void set_patterns(Experiment& experiment, const Curriculum& curriculum);

// Whether each pattern has been introduced by that phase. Needs set_patterns, and the phases up to this one.
std::vector<bool> introduced_patterns(const Experiment& experiment, const Curriculum& curriculum,
                                      std::size_t phase);

// Gives the rate 0 to patterns that the phase has not met, and new targets if it adds to a pattern.
void apply_curriculum(Experiment& experiment, const Curriculum& curriculum, std::size_t phase);

}  // namespace modeflow
