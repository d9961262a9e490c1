#include "modeflow/io/trace.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "modeflow/base/error.hpp"
#include "modeflow/io/text_rows.hpp"

namespace modeflow {
namespace {

using Place = std::function<std::string(std::size_t row)>;

LossTrace sorted_trace(std::span<const double> epochs, std::span<const double> losses,
                       std::vector<std::size_t> rows, const Place& place) {
  constexpr double largest_whole_number = 0x1p53;
  for (const std::size_t row : rows) {
    const double epoch = epochs[row];
    if (std::isnan(epoch)) refuse("{}: the loss has no epoch", place(row));
    if (epoch < 0 || epoch > largest_whole_number || epoch != std::floor(epoch)) {
      refuse("{}: the epoch is {}, but must count whole epochs from 0, the start", place(row), epoch);
    }
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return epochs[row]; });
  LossTrace trace;
  for (const std::size_t row : rows) {
    const auto epoch = static_cast<std::int64_t>(epochs[row]);
    if (trace.epochs.empty() || trace.epochs.back() != epoch) {
      trace.epochs.push_back(epoch);
      trace.losses.push_back(losses[row]);
      continue;
    }
    const double earlier = trace.losses.back();
    if (earlier != losses[row] && (std::isfinite(earlier) || std::isfinite(losses[row]))) {
      refuse(
          "{}: epoch {} has two losses, {} and {}: keep one run, with the loss on all items once per epoch",
          place(row), epoch, earlier, losses[row]);
    }
  }
  return trace;
}

}  // namespace

LossTrace make_trace(std::span<const double> epochs, std::span<const double> losses) {
  if (epochs.size() != losses.size()) {
    refuse("the trace has {} epochs but {} losses", epochs.size(), losses.size());
  }
  std::vector<std::size_t> rows(epochs.size());
  std::iota(rows.begin(), rows.end(), 0);
  return sorted_trace(epochs, losses, std::move(rows),
                      [](std::size_t row) { return fmt::format("row {} of the trace", row + 1); });
}

LoadedTrace read_trace(const std::filesystem::path& file, const ReadOptions& options) {
  const TextRows table(file, {"epoch", "loss"}, options);
  // Loggers that write several measures to one file leave the others' cells empty. NA is such a cell,
  // but NaN is a run that has diverged.
  const std::vector<double> losses = table.numbers("loss");
  std::vector<std::size_t> rows;
  table.for_each_text("loss", [&](std::size_t row, std::string_view text) {
    if (!std::isnan(losses[row]) || fold_case(text).find("nan") != std::string::npos) rows.push_back(row);
  });
  if (rows.empty()) refuse("{}: the column 'loss' is empty", file.string());
  LoadedTrace loaded;
  if (rows.size() < table.size()) {
    loaded.notices.push_back(fmt::format("{}: {} of {} rows have no loss, and are left out", file.string(),
                                         table.size() - rows.size(), table.size()));
  }
  loaded.trace = sorted_trace(table.numbers("epoch"), losses, std::move(rows),
                              [&](std::size_t row) { return table.place(row); });
  return loaded;
}

}  // namespace modeflow
