#include "modeflow/io/csv_text.hpp"

#include <array>
#include <charconv>

#include "modeflow/io/tables/cells.hpp"

namespace modeflow {
namespace {

// Apostrophes are looked past, so that a name that begins with one reads back as itself.
bool needs_guard(std::string_view name) {
  const std::size_t first = name.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(name[first]) != std::string_view::npos;
}

bool needs_quotes(std::string_view name) {
  if (name.empty()) return false;
  const bool like_comment = name[0] == '#' || name[0] == '%' || name.starts_with("//");
  return like_comment || tables::trimmed(name) != name ||
         name.find_first_of(",;|\t\"\r\n") != std::string_view::npos;
}

void append_row(std::string& text, const Matrix& values, Index row) {
  std::array<char, 32> digits{};
  for (Index column = 0; column < values.cols(); ++column) {
    if (column > 0) text += ',';
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), values(row, column)).ptr);
  }
  text += '\n';
}

}  // namespace

std::string csv_field(std::string_view name) {
  const bool quoted = needs_quotes(name);
  std::string field = quoted ? "\"" : "";
  if (needs_guard(name)) field += '\'';
  for (const char letter : name) field.append(letter == '"' ? 2 : 1, letter);
  if (quoted) field += '"';
  return field;
}

std::string_view name_in_cell(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

std::string table_csv(const Dataset& data) {
  std::string text = "item";
  for (const std::string& feature : data.features) (text += ',') += csv_field(feature);
  text += '\n';
  for (Index row = 0; row < data.values.rows(); ++row) {
    (text += csv_field(data.items[row])) += ',';
    append_row(text, data.values, row);
  }
  return text;
}

std::string matrix_csv(const Matrix& values) {
  std::string text;
  for (Index row = 0; row < values.rows(); ++row) append_row(text, values, row);
  return text;
}

}  // namespace modeflow
