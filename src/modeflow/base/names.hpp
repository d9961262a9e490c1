#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace modeflow {

using Names = std::vector<std::string>;

// UTF-8 text in lower case, for comparing names.
std::string fold_case(std::string_view text);

// The position of `name`: an exact match, else the only one that differs in case alone, else -1.
int find_name(std::span<const std::string> known, std::string_view name);

// "unknown item 'sparow'; did you mean 'sparrow'?", or with the choices where none is near.
std::string unknown_name_message(std::string_view kind, std::string_view name,
                                 std::span<const std::string> known);

// find_name, refusing an unknown name with unknown_name_message.
int require_name(std::string_view kind, std::span<const std::string> known, std::string_view name);

// "1 seed", "3 seeds"
std::string counted(std::size_t count, std::string_view noun);

// "1", "2", ...
Names numbered_names(std::size_t count);

// An enum's spellings in files and on the command line, in the enum's order. Each enum has an overload
// `const Names& spellings(TheEnum)`.
template <typename Enum>
const std::string& name_of(Enum value) {
  return spellings(value)[static_cast<std::size_t>(value)];
}

template <typename Enum>
Enum parse_name(std::string_view kind, std::string_view name) {
  return static_cast<Enum>(require_name(kind, spellings(Enum{}), name));
}

}  // namespace modeflow
