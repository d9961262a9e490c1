#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace modeflow {

// The file's bytes. It may be a pipe. Refuses one that cannot be read or does not fit in memory.
std::string read_whole_file(const std::filesystem::path& file);

// Replaces the file in one step, so that it is never seen in part. Its folder must exist.
void write_whole_file(const std::filesystem::path& file, std::string_view content);

}  // namespace modeflow
