--- Saves a study as a model, and extends it from a part of the input to the whole.
local lab = require("lrrlab")
local findings = require("lib.findings")
local input = require("lib.input")
local report = require("lib.report")
local steps = require("lib.steps")

local model = {}

model.params = {
  { name = "sample", type = "integer", min = 2, help = "fit only this many samples, and judge all by their model" },
  { name = "save-model", default = false, help = "write model.json, for lrrlab apply" },
}

--- Makes a recipe's result of the rows that Model:apply gave.
---@param learned Model
---@param rows Table
---@param p table
---@param fitted Study? the study that the model has just been learned from
---@return table
function model.summarize(learned, rows, p, fitted)
  local set = not lab.dataset.is_matrix(p.input)
    and lab.images.load(p.input, { labels = p.labels, channel = learned.channel > 0 and learned.channel or nil })
  local study = steps.update({ cut = learned.threshold }, lab.samples.of_results(rows, set or nil))
  local judged, metrics = #study.data, { k = learned.k > 0 and learned.k or nil }
  if judged == 0 then error("none of the pictures can be read: see the warnings above", 0) end

  local line = ("%s × %d features judged by the model"):format(report.plural(judged, "sample"), learned.features)
  if judged < #rows then line = ("%s; %d unreadable skipped"):format(line, #rows - judged) end
  if study.flagged then
    metrics.outliers = lab.matrix.new(study.flagged):sum()
    line = ("%s; %d flagged as outliers (%.1f%%)"):format(line, metrics.outliers, 100 * metrics.outliers / judged)
  end
  local result = { summary = { line }, metrics = metrics, table = rows }
  report.add(result, study, findings.evaluate(study, p, result), p, fitted)
  return result
end

--- Adds what model.params ask for to a recipe's result.
---@param result table
---@param study Study
---@param p table
---@return table
function model.extend(result, study, p)
  local data = study.data
  local learned = (p.save_model or data.drawn_from) and lab.model.learn(data)
  if p.save_model then result.model = learned end
  if not data.drawn_from then return result end

  local options = input.options(p)
  options.fitted = data.rows
  local whole = model.summarize(learned, learned:apply(p.input, options), p, study)
  for _, line in ipairs(whole.summary) do result.summary[#result.summary + 1] = "in all: " .. line end
  for name, value in pairs(whole.metrics) do result.metrics[name] = value end
  result.table, result.sections = whole.table, whole.sections
  return result
end

return model
