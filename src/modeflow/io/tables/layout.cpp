#include "modeflow/io/tables/layout.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>

#include "modeflow/base/error.hpp"
#include "modeflow/io/csv_text.hpp"
#include "modeflow/io/tables/cells.hpp"
#include "modeflow/io/tables/raw_table.hpp"

namespace modeflow::tables {
namespace {

using Cells = std::span<const std::string>;

std::ptrdiff_t count_numbers(Cells cells) {
  return std::ranges::count_if(
      cells, [](const std::string& cell) { return std::isfinite(parse_cell(cell).value_or(NAN)); });
}

bool mostly_text(Cells cells) {
  return std::ranges::count_if(cells, is_text) > count_numbers(cells);
}

bool distinct(Cells cells) {
  return std::set<std::string_view>(cells.begin(), cells.end()).size() == cells.size();
}

// 0, 1, 2, ... or 1, 2, 3, ..., as programs number rows and columns.
bool counts_up(Cells cells) {
  if (cells.empty()) return false;
  const std::size_t first = cells[0] == "0" ? 0 : 1;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    if (cells[k] != std::to_string(first + k)) return false;
  }
  return true;
}

bool is_binary(const std::string& cell) {
  const auto value = parse_cell(cell);
  return value == 0.0 || value == 1.0;
}

// What heads a column of names.
bool is_label(const std::string& cell) {
  static constexpr auto labels = std::to_array<std::string_view>(
      {"", "#", "item", "items", "item_id", "name", "names", "id", "index", "row", "label", "exemplar",
       "concept", "stimulus", "feature", "features", "unnamed: 0"});
  return std::ranges::find(labels, fold_case(cell)) != labels.end();
}

class LayoutFinder {
 public:
  LayoutFinder(const TextFile& file, const Choices& choices)
      : file_(file), choices_(choices), records_(file.records()) {}

  Layout find() {
    measure();
    skip_titles();
    require_room(file_.name(), static_cast<double>(records_.size() - layout_.titles - 1),
                 static_cast<double>(columns() - 1));
    Names top = row(layout_.titles);
    first_column_ = read_column(margin_, layout_.titles + 1);
    const bool no_corner = lacks_corner(top);
    if (no_corner) top.insert(top.begin(), "");
    const bool has_header = choices_.header ? *choices_.header : no_corner || detect_header(top);
    if (has_header && (top.size() < columns() || filled_width(top) > columns())) {
      file_.refuse_ragged(records_[layout_.titles], width_);
    }
    layout_.first_row = layout_.titles + (has_header ? 1 : 0);
    if (!has_header) {
      first_column_.insert(first_column_.begin(), top.empty() ? "" : top[0]);
      top = choices_.header.has_value() ? Names() : commented_header();
    }
    if (!top.empty()) {
      top.resize(columns());
      layout_.header.resize(margin_);
      for (const std::string& cell : top) layout_.header.emplace_back(name_in_cell(cell));
    }
    assign_roles();
    return layout_;
  }

 private:
  [[nodiscard]] std::size_t columns() const { return width_ - margin_; }

  // By heading, or else by number.
  [[nodiscard]] std::size_t column_called(const std::string& name) const {
    if (const int found = find_name(layout_.header, name); found >= 0) return found;
    if (const int found = find_name(numbered_names(width_), name); found >= 0) return found;
    refuse("{}: {}", file_.name(),
           unknown_name_message("column", name,
                                layout_.header.empty() ? numbered_names(width_) : layout_.header));
  }

  void assign_roles() {
    std::vector<Role>& roles = layout_.roles;
    roles.assign(margin_, Role::empty);
    roles.resize(width_, Role::numbers);
    for (const std::string& name : choices_.ignore) roles[column_called(name)] = Role::ignored;
    if (const std::optional<std::size_t> column = names_column()) roles[*column] = Role::names;
  }

  [[nodiscard]] std::optional<std::size_t> names_column() const {
    if (!choices_.names_column.empty()) return column_called(choices_.names_column);
    if (choices_.names.has_value()) return *choices_.names ? std::optional(margin_) : std::nullopt;
    if (layout_.roles[margin_] == Role::numbers && first_column_is_names()) return margin_;
    for (std::size_t column = margin_ + 1; column < layout_.header.size(); ++column) {
      const std::string& heading = layout_.header[column];
      if (layout_.roles[column] == Role::ignored || heading.empty() || !is_label(heading)) continue;
      if (mostly_text(read_column(column, layout_.first_row))) return column;
    }
    return {};
  }

  [[nodiscard]] Names row(std::size_t index) const {
    Names cells = file_.cells(records_[index]);
    cells.erase(cells.begin(), cells.begin() + std::ptrdiff_t(std::min(margin_, cells.size())));
    return cells;
  }

  [[nodiscard]] static Cells after_first(const Names& cells) {
    const Cells filled =
        Cells(cells).first(std::max(filled_width(cells), std::min<std::size_t>(1, cells.size())));
    return filled.size() > 1 ? filled.subspan(1) : Cells();
  }

  // The width that most rows have, less the columns on either side that are empty throughout the sample.
  void measure() {
    struct Shape {
      int votes = 0;
      std::size_t margin = std::string::npos;
      std::size_t width = 0;
    };
    std::map<std::size_t, Shape> shapes;
    const Shape* best = nullptr;
    for (const Record& record : file_.sample()) {
      const Names cells = file_.cells(record);
      if (filled_width(cells) == 0) continue;
      Shape& shape = shapes[cells.size()];
      const auto first = std::ranges::find_if_not(cells, &std::string::empty);
      shape.margin = std::min<std::size_t>(shape.margin, first - cells.begin());
      shape.width = std::max(shape.width, filled_width(cells));
      shape.votes += count_numbers(cells) > 0 ? 3 : 1;  // titles may outnumber the rows of a small table
      if (best == nullptr || shape.votes > best->votes) best = &shape;
    }
    if (best == nullptr) file_.refuse_ragged(records_[0], 1);
    margin_ = best->margin;
    width_ = best->width;
  }

  [[nodiscard]] bool is_header_row(const Names& cells) const {
    if (cells.size() + 1 < columns() || filled_width(cells) > columns()) return false;
    return mostly_text(columns() == 1 || cells.size() < columns() ? Cells(cells) : after_first(cells));
  }

  [[nodiscard]] bool is_number_row(const Names& cells) const {
    return cells.size() >= columns() && filled_width(cells) <= columns() &&
           count_numbers(columns() == 1 ? Cells(cells) : after_first(cells)) > 0 && !is_header_row(cells);
  }

  // "Table 1 pets" has a number too, but a header follows it.
  [[nodiscard]] bool begins_numbers(std::size_t index) const {
    const Names cells = row(index);
    const bool has_words = std::ranges::any_of(after_first(cells), is_text);
    return is_number_row(cells) &&
           !(has_words && index + 1 < records_.size() && is_header_row(row(index + 1)));
  }

  // Nothing that could be a row of numbers is ever taken for a title. A row of numbers lies below `index`.
  [[nodiscard]] bool is_title(std::size_t index, bool header_below) const {
    const Names cells = file_.cells(records_[index]);
    if (std::ranges::none_of(cells, is_text)) return false;
    if (file_.separator() == ' ') {
      if (header_below) return true;
      const bool ends_in_numbers = columns() > 1 && cells.size() >= columns() &&
                                   std::ranges::none_of(Cells(cells).last(columns() - 1), is_text);
      const bool fits = cells.size() == columns() || (cells.size() + 1 == columns() && cells.size() > 1);
      return !fits && !ends_in_numbers && mostly_text(cells);
    }
    const bool lone = std::ssize(cells) - std::ranges::count(cells, "") == 1;
    if (header_below) return lone || filled_width(cells) != width_;
    if (!lone || filled_width(cells) > margin_ + 1 || columns() == 1) return false;
    // Padded to the table's width, it could be an item with every cell missing.
    const Names below = row(index + 1);
    return cells.size() < width_ || records_[index + 1].line > records_[index].line + 1 ||
           (!below.empty() && (!is_text(below[0]) || filled_width(below) == 1));
  }

  void skip_titles() {
    constexpr std::size_t most_titles = 30;
    const std::size_t searched = std::min(most_titles, records_.size());
    std::size_t numbers = 0;
    while (numbers < searched && !begins_numbers(numbers)) ++numbers;
    if (numbers == searched) return;

    std::size_t header = numbers;
    while (header > 0 && !is_header_row(row(header - 1))) --header;
    const bool lone_title = header > 0 && is_title(header - 1, false);
    std::size_t& titles = layout_.titles;
    while (titles < numbers && is_title(titles, !lone_title && titles + 1 < header)) ++titles;
  }

  [[nodiscard]] Names read_column(std::size_t column, std::size_t first_record) const {
    Names cells;
    for (std::size_t index = first_record; index < records_.size(); ++index) {
      CellCursor cursor(records_[index], file_.separator());
      std::string_view cell;
      for (std::size_t k = 0; k <= column && !cursor.done(); ++k) cell = cursor.next();
      cells.emplace_back(cell);
    }
    return cells;
  }

  // R writes no cell above the names.
  [[nodiscard]] bool lacks_corner(const Names& top) const {
    if (top.size() + 1 != columns() || choices_.header == false || choices_.names == false) return false;
    if (!top.empty() && is_label(top[0]) && !choices_.header.has_value())
      return false;  // rather, a name is missing
    const bool names_below =
        choices_.names.has_value() || mostly_text(first_column_) || counts_up(first_column_);
    return names_below && (choices_.header.has_value() || mostly_text(top));
  }

  // A short count, such as 1 2 3, is as likely to be data, and so is one among whole numbers as large.
  [[nodiscard]] bool may_be_numbering(Cells cells, std::size_t first_record, std::size_t first_cell) const {
    constexpr std::size_t shortest = 4;
    constexpr std::size_t surely = 8;
    if (cells.size() < shortest || !counts_up(cells)) return false;
    if (cells.size() >= surely) return true;
    double largest = 0;
    for (std::size_t index = first_record; index < std::min(records_.size(), first_record + surely);
         ++index) {
      const Names others = row(index);
      for (std::size_t k = first_cell; k < others.size(); ++k) {
        const double value = parse_cell(others[k]).value_or(0);
        if (std::isfinite(value) && value != std::round(value)) return true;
        largest = std::max(largest, value);
      }
    }
    return largest < *parse_cell(cells.back());
  }

  [[nodiscard]] bool detect_header(const Names& top) const {
    if (top.empty()) return false;
    if (columns() == 1) return is_text(top[0]);
    const Cells rest = after_first(top);
    if (mostly_text(rest)) return true;
    if (first_column_.empty() || rest.size() + 1 != columns() || !distinct(rest)) return false;
    const bool names_below = mostly_text(first_column_);
    if (top[0].empty()) return names_below || (counts_up(rest) && distinct(first_column_));
    if (is_label(top[0])) return true;
    if (may_be_numbering(is_text(top[0]) ? rest : Cells(top).first(columns()), layout_.titles + 1, 0)) {
      refuse(
          "{}: this row counts {}, {}, ..., so it may number the columns or be an item: give --header yes or "
          "--header no",
          file_.place(records_[layout_.titles]), is_text(top[0]) ? top[1] : top[0],
          is_text(top[0]) ? top[2] : top[1]);
    }
    return false;
  }

  [[nodiscard]] bool first_column_is_names() const {
    if (mostly_text(first_column_)) return true;
    if (columns() == 1) return false;
    const bool labelled = !layout_.header.empty() && is_label(layout_.header[margin_]);
    if (labelled && (distinct(first_column_) || !std::ranges::all_of(first_column_, is_binary))) return true;
    if (may_be_numbering(first_column_, layout_.first_row, 1)) {
      refuse(
          "{}: the first column counts {}, {}, ..., so it may number the items or be a feature: give --names "
          "yes or --names no",
          file_.place(records_[layout_.first_row]), first_column_[0], first_column_[1]);
    }
    return false;
  }

  // numpy.savetxt writes its header as a comment. Between spaces, any remark might fit by chance.
  [[nodiscard]] Names commented_header() const {
    const int line = records_[layout_.first_row].line - 1;
    const auto comment = std::ranges::find(file_.comments(), line, &Record::line);
    if (comment == file_.comments().end() || file_.separator() == ' ' || columns() < 3) return {};
    Names cells = file_.cells(*comment);
    return cells.size() == columns() && mostly_text(after_first(cells)) ? cells : Names();
  }

  const TextFile& file_;
  const Choices& choices_;
  const std::vector<Record>& records_;
  Layout layout_;
  std::size_t margin_ = 0;  // empty columns on the left
  std::size_t width_ = 0;   // cells in a row, with the margin
  Names first_column_;      // below the first row, until that is known not to be a header
};

}  // namespace

Layout find_layout(const TextFile& file, const Choices& choices) {
  return LayoutFinder(file, choices).find();
}

}  // namespace modeflow::tables
