--- Turns the scores of a comparison into its tables, metrics and figures.
local lab = require("lrrlab")
local comparison = require("lib.comparison")
local studies = require("lib.studies")

local tabulation = {}

local COLUMNS = {
  "method", "accuracy", "accuracy_sd", "auc", "seconds", "rank", "parameters", "note",
  "input", "classes", "trials", "normalize", "auc_sd", "nmi", "nmi_sd", "ari", "ari_sd",
  "own_affinity", "own_accuracy", "own_accuracy_sd", "own_nmi", "own_nmi_sd", "own_ari", "own_ari_sd",
}

--- The measures, as a paper's table has them.
local MEASURES = {
  { name = "own_accuracy", heading = "ACC own" }, { name = "accuracy", heading = "ACC shared" },
  { name = "own_nmi", heading = "NMI own" }, { name = "nmi", heading = "NMI shared" },
  { name = "own_ari", heading = "ARI own" }, { name = "ari", heading = "ARI shared" },
  { name = "auc", heading = "AUC", format = "%6.2f" },
}

--- Splits a list by the items' values under a key, in order of first appearance.
---@param items table[]
---@param key string
---@return table[][]
local function split(items, key)
  local parts, by_value = {}, {}
  for _, item in ipairs(items) do
    if not by_value[item[key]] then
      parts[#parts + 1] = {}
      by_value[item[key]] = parts[#parts]
    end
    table.insert(by_value[item[key]], item)
  end
  return parts
end

--- Lists the values that rows have under a key.
local function values_of(rows, key)
  local values = {}
  for _, row in ipairs(rows) do values[#values + 1] = row[key] end
  return values
end

--- Makes one row of a method's trials. A measure that some trials lack stays
--- empty, since a mean of the others would not be comparable.
local function average(trials)
  local row = setmetatable({ trials = #trials }, { __index = trials[1] })
  if #trials == 1 then return row end
  local function mean(key)
    local values = values_of(trials, key)
    if #values < #trials then return 0 / 0, 0 / 0 end
    return comparison.spread(values)
  end
  for _, measure in ipairs(MEASURES) do row[measure.name], row[measure.name .. "_sd"] = mean(measure.name) end
  row.seconds, row.rank = mean("seconds"), mean("rank")
  if #split(trials, "parameters") > 1 then row.parameters = row.candidate.options end
  local notes = values_of(trials, "note")
  row.note = notes[1] and ("%d of %d trials have a note; the first: %s"):format(#notes, #trials, notes[1])
  return row
end

local function is_number(value) return value ~= nil and value == value end

--- Makes a table of some keys of rows.
---@return Table
local function table_of(columns, rows)
  local cells = {}
  for i, row in ipairs(rows) do
    cells[i] = {}
    for _, name in ipairs(columns) do cells[i][name] = row[name] end
  end
  return lab.table(columns, cells)
end

--- Makes the table for a paper: the measures in %, with their deviation over trials.
---@param keys string[] the columns that tell the rows apart
---@return Table
local function paper_table(rows, keys)
  local columns, cells = { unpack(keys) }, table_of(keys, rows):rows()
  local function add(heading, key, text_of)
    for i, row in ipairs(rows) do
      if is_number(row[key]) then
        if columns[#columns] ~= heading then columns[#columns + 1] = heading end
        cells[i][heading] = text_of(row)
      end
    end
  end
  for _, measure in ipairs(MEASURES) do
    add(measure.heading, measure.name, function(row)
      local format = measure.format or "%5.1f"
      local deviation = row.trials > 1 and " ± " .. format:format(100 * row[measure.name .. "_sd"]):match("%S+") or ""
      return format:format(100 * row[measure.name]) .. deviation
    end)
  end
  add("seconds", "seconds", function(row) return ("%7.3f"):format(row.seconds) end)
  return lab.table(columns, cells)
end

--- Names each measure of each row by what sets the row apart: "ssc/nmi", or "nmi" if it is alone.
---@return table<string, number>
local function metrics_of(rows)
  local metrics, keys = {}, {}
  -- Options stay out of the names where they can, so that a sweep over one keeps its columns.
  local method = #split(rows, "name") == #split(rows, "candidate") and "name" or "method"
  for _, key in ipairs({ "input", "size", method }) do keys[#keys + 1] = #split(rows, key) > 1 and key or nil end
  for _, row in ipairs(rows) do
    local prefix = ""
    for _, key in ipairs(keys) do prefix = prefix .. row[key] .. "/" end
    for _, measure in ipairs(MEASURES) do
      if is_number(row[measure.name]) then metrics[prefix .. measure.name] = row[measure.name] end
    end
  end
  return metrics
end

--- Makes a series of a measure in %, within one deviation over trials.
---@param x_of fun(row: table, place: integer): number
local function series_of(rows, measure, name, style, x_of)
  local series = { name = name, style = style, x = {}, y = {}, low = {}, high = {} }
  for i, row in ipairs(rows) do
    local mean, deviation = row[measure] or 0 / 0, row.trials > 1 and row[measure .. "_sd"] or 0
    series.x[i], series.y[i] = x_of(row, i), 100 * mean
    series.low[i], series.high[i] = 100 * (mean - deviation), 100 * (mean + deviation)
  end
  return series
end

--- Draws one input's accuracies, and its ROC curves unless they are of trials.
---@param suffix string of the files' names
---@return Figure[]
local function draw(rows, suffix, p)
  local figures, title, ylabel = {}, rows[1].input, "accuracy (%)"
  local function add(name, figure) figures[#figures + 1] = comparison.save(name .. suffix, figure) end
  if #split(rows, "classes") > 1 then
    table.sort(rows, function(a, b) return a.classes < b.classes or a.classes == b.classes and a.order < b.order end)
    for _, kind in ipairs({ { "own_accuracy", "own affinities" }, { "accuracy", "affinity " .. p.affinity } }) do
      local lines = {}
      for i, line in ipairs(split(rows, "candidate")) do
        lines[i] = series_of(line, kind[1], line[1].method, "both", function(row) return row.classes end)
      end
      add(kind[1], lab.plot.line(lines, { title = title .. ", " .. kind[2], xlabel = "classes", ylabel = ylabel }))
    end
  elseif #values_of(rows, "accuracy") > 0 then
    add("accuracy", lab.plot.line({
      series_of(rows, "own_accuracy", "own affinity", "errorbars", function(_, i) return i - 0.1 end),
      series_of(rows, "accuracy", p.affinity, "errorbars", function(_, i) return i + 0.1 end),
    }, { title = title, ylabel = ylabel, xnames = values_of(rows, "method"), xmin = 0.5, xmax = #rows + 0.5 }))
  end
  local curves = {}
  for _, row in ipairs(rows) do curves[#curves + 1] = row.roc and { name = row.method, roc = row.roc } end
  if #curves > 0 and not p.classes then
    add("roc", comparison.plot_roc(curves, title))
    figures[#figures + 1] = comparison.plot_roc(curves, title .. ", on a logarithmic scale", true)
  end
  return figures
end

--- Says what was read and how it was scored.
---@return string[]
local function describe(rows, sets, p)
  local lines = {}
  for i, set in ipairs(sets) do
    lines[i] = ("%s%s; %d classes%s"):format(#sets > 1 and set.name .. ": " or "", set.data.summary[1],
      set.truth.classes, set.truth.outliers and "; the known outliers are fitted, but not grouped" or "")
  end
  local function distinct(items, key)
    local values = {}
    for i, same in ipairs(split(items, key)) do values[i] = same[1][key] end
    return table.concat(values, " or ")
  end
  lines[#lines + 1] = ("normalize %s; own affinity %s; shared affinity %s%s"):format(distinct(rows, "normalize"),
    distinct(values_of(rows, "candidate"), "affinity"), p.affinity, p.k and "; k " .. p.k or "")
  lines[#lines + 1] = ("in %%, as means of %s%s:"):format(studies.plural(p.seeds, "seed"),
    p.classes and " and of random subsets of the classes, ± the deviation over subsets" or "")
  return lines
end

--- Makes the report's table: the best method first, and the best of each measure marked.
---@param keys string[] the columns that tell the rows apart, the method last
---@return Section
local function table_section(rows, keys, p)
  local columns, measures = { unpack(keys) }, values_of(MEASURES, "name")
  for _, name in ipairs(measures) do
    columns[#columns + 1] = name
    columns[#columns + 1] = p.classes and name .. "_sd" or nil
  end
  for _, name in ipairs({ "seconds", "parameters", "note" }) do columns[#columns + 1] = name end
  local sort = #values_of(rows, "accuracy") > 0 and "accuracy" or "auc"
  return lab.report.table("Methods", table_of(columns, rows), {
    text = ("Sorted by %s, with the best of each column marked. A column with own_ is under the method's published "
      .. "affinity, and the others are under %s. results.csv has more."):format(sort, p.affinity),
    sort = sort, highest = measures, lowest = { "seconds" }, within = { unpack(keys, 1, #keys - 1) },
  })
end

--- Finds the rows with the highest value of a measure, to four decimals.
---@return table[] best, string names, number value
local function best_of(rows, measure)
  local top, best = -math.huge, {}
  for _, row in ipairs(rows) do
    local value = is_number(row[measure]) and math.floor(1e4 * row[measure] + 0.5) / 1e4
    if value and value > top then top, best = value, {} end
    if value == top then best[#best + 1] = row end
  end
  return best, table.concat(values_of(best, "method"), ", "), top
end

--- Says which methods did best on each input and number of classes.
---@return Finding[]
local function findings_of(rows, several)
  local findings = {}
  for _, of_set in ipairs(split(rows, "set")) do
    for _, part in ipairs(split(of_set, "classes")) do
      local where = (several and " on " .. part[1].input or "") .. (part[1].size ~= "" and ", " .. part[1].size or "")
      local best, shared, accuracy = best_of(part, "accuracy")
      local _, own, own_accuracy = best_of(part, "own_accuracy")
      local _, _, also_own = best_of(best, "own_accuracy")
      local _, ranks, auc = best_of(part, "auc")
      findings[#findings + 1] = shared ~= "" and {
        text = ("Best at grouping%s: %s, with %.1f%% right"):format(where, shared, 100 * accuracy),
        detail = own ~= "" and ("That is under the shared affinity. Under each method's own it is %s, with %.1f%%.")
          :format(own, 100 * own_accuracy) or nil,
        trust = also_own < own_accuracy and "doubtful" or nil,
      } or nil
      findings[#findings + 1] = ranks ~= "" and {
        text = ("Best at ranking outliers%s: %s, with AUC %.4f"):format(where, ranks, auc),
      } or nil
    end
  end
  return findings
end

--- Returns the result of compare, and writes its other files.
---@param scored table[] as from comparison.score
---@param sets LabelledSet[]
---@param p table
---@return table
function tabulation.result(scored, sets, p)
  if #values_of(scored, "accuracy") + #values_of(scored, "auc") == 0 then
    error("nothing was scored: accuracy needs a Z and two classes, and AUC needs scores and --outlier-label", 0)
  end
  for i, row in ipairs(scored) do
    local trial = row.trial
    row.set, row.input, row.classes, row.subset = trial.set, trial.set.name, trial.truth.classes, trial.chosen
    row.order, row.name, row.method, row.trial = i, row.candidate.name, row.candidate.text, trial.number
    row.size = p.classes and row.classes .. " classes" or ""
  end
  local rows = {}
  for _, of_set in ipairs(split(scored, "set")) do
    for _, of_size in ipairs(split(of_set, "classes")) do
      for _, trials in ipairs(split(of_size, "candidate")) do rows[#rows + 1] = average(trials) end
    end
  end

  local keys = { #sets > 1 and "input" or nil }
  keys[#keys + 1] = p.classes and "classes" or nil
  keys[#keys + 1] = "method"
  local paper, results, summary = paper_table(rows, keys), table_of(COLUMNS, rows), describe(rows, sets, p)
  paper:write("table.md")
  paper:write("table.tex")
  if p.classes then
    local columns = { "input", "classes", "trial", "subset", "method", "seconds", "rank", "parameters", "note" }
    for i, measure in ipairs(MEASURES) do table.insert(columns, 5 + i, measure.name) end
    table_of(columns, scored):write("trials.csv")
  end

  summary[#summary + 1] = tostring(paper)
  for _, row in ipairs(rows) do
    local names = {}
    for i, key in ipairs(keys) do names[i] = key == "classes" and row.size or row[key] end
    summary[#summary + 1] = row.note and table.concat(names, ", ") .. ": " .. row.note
  end
  local sections = { table_section(rows, keys, p) }
  for i, of_set in ipairs(split(rows, "set")) do
    local figures = draw(of_set, #sets > 1 and "-" .. i or "", p)
    sections[#sections + 1] = #figures > 0 and lab.report.figure("Figures", figures) or nil
  end
  if p.classes or #values_of(rows, "roc") == 0 then
    sections[#sections + 1] = lab.report.text("Figures", "There are no ROC curves. "
      .. (not p.outlier_label and "To get them, name the label of the known outliers with --outlier-label."
        or p.classes and "They are drawn for whole inputs: leave out --classes."
        or "None of these methods gave outlier scores: add one that does, such as lrr."))
  end
  return {
    summary = summary, findings = findings_of(rows, #sets > 1), metrics = metrics_of(rows), table = results,
    sections = sections,
  }
end

return tabulation
