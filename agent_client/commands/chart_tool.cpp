#include "chart_tool.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "charts/drawing.hpp"
#include "reads.hpp"

namespace rowtalk::commands {
namespace {

/// Enough of a chart for the model to say what it shows.
std::string digest_of(const charts::Chart& chart) {
  constexpr size_t kMaxLabels = 50;
  constexpr size_t kMaxLabelBytes = 60;
  Json digest = {{"drawn", "The person sees the chart."},
                 {"series", Json::array()},
                 {"points", Json::array()}};
  for (const charts::Series& series : chart.series) digest["series"].push_back(series.name);
  for (size_t i = 0; i < std::min(chart.labels.size(), kMaxLabels); ++i) {
    Json point = {abbreviate(chart.labels[i], kMaxLabelBytes)};
    for (const charts::Series& series : chart.series) {
      point.push_back(series.values[i] ? Json(series.values[i]->text) : Json());
    }
    digest["points"].push_back(std::move(point));
  }
  std::string note = chart.note;
  if (chart.labels.size() > kMaxLabels) {
    note += fmt::format(" These are only the first of its {} points.", chart.labels.size());
  }
  if (!note.empty()) digest["note"] = trim(note);
  return dump(digest);
}

}  // namespace

ChartTool::ChartTool(Session& session) : session_(session) {
  Json properties = {{"sql",
                      {{"type", "string"},
                       {"description", "A SELECT of one column of labels or dates, then numbers"}}},
                     {"kind", {{"type", "string"}, {"enum", {"bar", "line"}}}},
                     {"title", {{"type", "string"}}}};
  if (const auto& names = session.toolbox().databases(); !names.front().empty()) {
    properties["database"] = {{"type", "string"}, {"enum", names}};
  }
  tool_ = {
      .name = kDrawChart,
      .description =
          "Run a query and draw it for the person. Only when they ask for a chart, plot or graph.",
      .input_schema = dump({{"type", "object"}, {"properties", properties}, {"required", {"sql"}}}),
      .read_only = true};
}

servers::Outcome ChartTool::call(std::string_view arguments, agent::Errand& /*errand*/) {
  const Read read = *read_in({.name = kDrawChart, .arguments = std::string(arguments)});
  charts::Data data;
  read_whole(session_, read, data);
  const charts::Chart chart = data.chart(read.wishes);
  terminal::Terminal& terminal = session_.terminal();
  terminal::Lines lines = charts::draw(chart, terminal.width() - 1, terminal.has_colour());
  for (terminal::Line& line : lines) line = terminal::Line(" ").add(line);
  lines.emplace(lines.begin());
  terminal.print(lines);
  return {.result = {.text = digest_of(chart)}};
}

}  // namespace rowtalk::commands
