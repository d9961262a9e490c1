#pragma once

#include <string>
#include <string_view>

namespace modeflow::tables {

// A text file as valid UTF-8, without a byte-order mark. Messages name `file` and the line.
std::string decode_file(std::string bytes, const std::string& encoding, const std::string& file);

// One name from an array file, without the padding at its end.
std::string decode_name(std::string_view bytes, const std::string& encoding);

}  // namespace modeflow::tables
