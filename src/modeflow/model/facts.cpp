#include "modeflow/model/facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "modeflow/base/control.hpp"
#include "modeflow/base/error.hpp"

namespace modeflow {
namespace {

// Names in the order of their first appearance.
class NameIndex {
 public:
  NameIndex() = default;
  explicit NameIndex(const Names& names) {
    for (const std::string& name : names) add(name);
  }

  int add(const std::string& name) {
    const auto [entry, fresh] = positions_.try_emplace(name, static_cast<int>(names_.size()));
    if (fresh) names_.push_back(name);
    return entry->second;
  }
  [[nodiscard]] bool has(const std::string& name) const { return positions_.contains(name); }
  [[nodiscard]] int at(const std::string& name) const { return positions_.at(name); }
  [[nodiscard]] const Names& names() const { return names_; }

 private:
  Names names_;
  std::unordered_map<std::string, int> positions_;
};

using Tables = std::vector<const Facts*>;

std::string prefix(const Fact& fact) {
  return fact.place.empty() ? "" : fact.place + ": ";
}

// The tables that a phase has met, the earliest first.
Tables tables_met(const Experiment& experiment, const Curriculum& curriculum, std::size_t phase) {
  Tables tables;
  for (int at = static_cast<int>(phase); at >= 0; at = experiment.parent(at)) {
    if (at < std::ssize(curriculum.added)) tables.push_back(&curriculum.added[at]);
  }
  tables.push_back(&curriculum.known);
  std::ranges::reverse(tables);
  return tables;
}

NameIndex relations_of(const Facts& facts) {
  NameIndex relations;
  for (const Fact& fact : facts) relations.add(fact.relation);
  return relations;
}

// Table by table, so that what a later phase adds never moves an earlier attribute to another output unit.
Names ordered_attributes(const Tables& tables, const NameIndex& relations) {
  NameIndex attributes;
  for (const Facts* facts : tables) {
    std::set<std::pair<int, std::string>> by_relation;
    for (const Fact& fact : *facts) by_relation.emplace(relations.at(fact.relation), fact.attribute);
    for (const auto& entry : by_relation) attributes.add(entry.second);
  }
  return attributes.names();
}

// Writes the facts into the rows that are not `settled`, clearing each first, and then settles those rows.
void fill_rows(Dataset& data, const Tables& tables, std::vector<bool>& settled) {
  const NameIndex rows(data.items);
  const NameIndex columns(data.features);
  std::set<int> filled;
  for (const Facts* facts : tables) {
    for (const Fact& fact : *facts) {
      const int row = rows.at(pattern_name(fact.item, fact.relation));
      if (settled[row]) continue;
      if (filled.insert(row).second) data.values.row(row).setZero();
      data.values(row, columns.at(fact.attribute)) = fact.target;
    }
  }
  for (const int row : filled) settled[row] = true;
}

}  // namespace

std::string pattern_name(const std::string& item, const std::string& relation) {
  return item + " " + relation;
}

void require_known_relations(const Facts& known, const Facts& added) {
  const NameIndex relations = relations_of(known);
  for (const Fact& fact : added) {
    if (relations.has(fact.relation)) continue;
    constexpr std::size_t most_listed = 20;
    const Names& names = relations.names();
    refuse(
        "{}unknown relation '{}': a later phase can use only those of the first table of facts, which are "
        "{}{}",
        prefix(fact), fact.relation,
        fmt::join(std::span(names).first(std::min(names.size(), most_listed)), ", "),
        names.size() > most_listed ? ", ..." : "");
  }
}

void set_patterns(Experiment& experiment, const Curriculum& curriculum) {
  if (curriculum.known.empty()) refuse("there are no facts: give at least one item, relation and attribute");
  Tables tables = {&curriculum.known};
  for (const Facts& facts : curriculum.added) {
    require_known_relations(curriculum.known, facts);
    tables.push_back(&facts);
  }
  const NameIndex relations = relations_of(curriculum.known);
  NameIndex items;
  std::map<std::pair<int, int>, const Fact*> patterns;
  for (const Facts* facts : tables) {
    for (const Fact& fact : *facts)
      patterns.try_emplace({items.add(fact.item), relations.at(fact.relation)}, &fact);
  }
  const Names attributes = ordered_attributes(tables, relations);

  Inputs inputs{.kind = InputKind::facts,
                .size = std::ssize(items.names()),
                .context_size = std::ssize(relations.names()),
                .unit_names = items.names(),
                .context_names = relations.names()};
  NameIndex rows;
  for (const auto& [units, fact] : patterns) {
    const std::string name = pattern_name(fact->item, fact->relation);
    if (rows.has(name))
      refuse("{}two pairs of item and relation both read '{}': rename one", prefix(*fact), name);
    rows.add(name);
    inputs.units.push_back(units.first);
    inputs.contexts.push_back(units.second);
  }
  constexpr double copies = 4;  // the targets, a mask, the engine's own and the outputs
  require_memory(copies * sizeof(double) * double(patterns.size()) * double(attributes.size()),
                 "this table of facts", "use fewer items or attributes");
  Dataset data{rows.names(), attributes, Matrix(patterns.size(), attributes.size())};
  // Until a pattern is introduced, its error is measured against the first table that names it.
  std::vector<bool> settled(patterns.size(), false);
  for (const Facts* facts : tables) fill_rows(data, {facts}, settled);
  experiment.data = share(std::move(data));
  experiment.inputs = std::move(inputs);
}

std::vector<bool> introduced_patterns(const Experiment& experiment, const Curriculum& curriculum,
                                      std::size_t phase) {
  const NameIndex rows(experiment.data->items);
  std::vector<bool> introduced(rows.names().size(), false);
  for (const Facts* facts : tables_met(experiment, curriculum, phase)) {
    for (const Fact& fact : *facts) introduced[rows.at(pattern_name(fact.item, fact.relation))] = true;
  }
  return introduced;
}

void apply_curriculum(Experiment& experiment, const Curriculum& curriculum, std::size_t phase) {
  const std::vector<bool> introduced = introduced_patterns(experiment, curriculum, phase);
  std::vector<double>& rates = experiment.phases[phase].rates;
  rates.resize(introduced.size(), 1);
  for (std::size_t row = 0; row < rates.size(); ++row) {
    if (!introduced[row]) rates[row] = 0;
  }
  if (phase >= curriculum.added.size() || curriculum.added[phase].empty()) return;
  Dataset targets = *experiment.data;
  std::vector<bool> settled(introduced.size(), false);
  fill_rows(targets, tables_met(experiment, curriculum, phase), settled);
  if (targets.values != experiment.targets(phase)->values)
    experiment.phases[phase].targets = share(std::move(targets));
}

}  // namespace modeflow
