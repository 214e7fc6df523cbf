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

model.false_alarms_param = {
  name = "false-alarms", type = "number", positive = true, max = 0.5,
  help = "with known good samples: the share of good ones that may be flagged; 0.01 unless the model has its own",
}

--- Returns a model with the threshold that the user asks for, if any.
---@param learned Model
---@param score number?
---@param rate number? of false alarms
---@return Model
function model.with_threshold(learned, score, rate)
  if score and rate then lab.refuse("--threshold and --false-alarms both set the threshold: give one") end
  score = score or rate and learned:threshold_for(rate)
  return score and learned:with_threshold(score) or learned
end

--- Says what rate of false alarms a model holds, and why not the one that is wanted.
---@param learned Model
---@param wanted number?
function model.describe_rate(learned, wanted)
  local held = learned.false_alarms
  local line = ("by %s, at most %.2g%% of good samples are flagged on average"):format(
    report.plural(learned.good, "known good sample"), 100 * held)
  if not wanted or held <= wanted * (1 + 1e-9) then return line end
  return ("%s: too few for %g%%, which needs %d"):format(line, 100 * wanted, math.ceil(1 / wanted - 1e-9) - 1)
end

--- Makes a study of the rows that Model:apply gave.
---@param learned Model
---@param rows Table
---@param p table
---@param rate number? the rate of false alarms that was asked for
---@return Study
function model.study(learned, rows, p, rate)
  local set = not lab.dataset.is_matrix(p.input)
    and lab.images.load(p.input, { labels = p.labels, channel = learned.channel > 0 and learned.channel or nil })
  local options = input.options(p)
  options.shape = report.shape(p, learned.features)
  local study = { cut = learned.threshold, model = learned, rate = rate, errors = learned:errors(p.input, options) }
  steps.update(study, lab.samples.of_results(rows, set or nil))
  if #study.data == 0 then error("none of the pictures can be read: see the warnings above", 0) end
  return study
end

--- Makes a recipe's result of the rows that Model:apply gave.
---@param learned Model
---@param rows Table
---@param p table
---@param fitted Study? the study that the model has just been learned from
---@param rate number? the rate of false alarms that was asked for
---@return table
function model.summarize(learned, rows, p, fitted, rate)
  local study = model.study(learned, rows, p, rate)
  local judged, metrics = #study.data, { k = learned.k > 0 and learned.k or nil }

  local line = ("%s × %d features judged by the model"):format(report.plural(judged, "sample"), learned.features)
  if judged < #rows then line = ("%s; %d unreadable skipped"):format(line, #rows - judged) end
  if study.flagged then
    metrics.outliers = lab.matrix.new(study.flagged):sum()
    line = ("%s; %d flagged as outliers (%.1f%%)"):format(line, metrics.outliers, 100 * metrics.outliers / judged)
    line, metrics.threshold = ("%s, with a score above %.3g"):format(line, learned.threshold), learned.threshold
  end
  local summary, noted = { line }, 0
  for _ in pairs(study.data:column("note")) do noted = noted + 1 end
  if noted > 0 then summary[#summary + 1] = noted .. " with a fault, blank or repeated (see the note column)" end
  if learned.false_alarms then
    summary[#summary + 1], metrics.false_alarms = model.describe_rate(learned, rate), learned.false_alarms
  end
  local result = { summary = summary, metrics = metrics, table = rows }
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
  local learned = (p.save_model or data.drawn_from) and lab.model.learn(data, nil, { threshold = study.cut })
  if p.save_model then result.model = learned end
  if not data.drawn_from then return result end

  local options = input.options(p)
  options.fitted = data.rows
  local whole = model.summarize(learned, learned:apply(p.input, options), p, study)
  for _, line in ipairs(whole.summary) do result.summary[#result.summary + 1] = "in all: " .. line end
  for name, value in pairs(whole.metrics) do result.metrics[name] = value end
  for _, part in ipairs({ "table", "findings", "chosen", "sections" }) do result[part] = whole[part] end
  return result
end

return model
