--- Judges an input by a model: one that is saved, of known samples, or of a part of the input.
local lab = require("lrrlab")
local corrections = require("lib.corrections")
local findings = require("lib.findings")
local input = require("lib.input")
local pictures = require("lib.pictures")
local report = require("lib.report")
local result = require("lib.result")
local studies = require("lib.studies")

local model = {}

model.save_param = { name = "save-model", default = false, help = "write model.json, for lrrlab apply" }

model.params = {
  { name = "sample", type = "integer", min = 2, help = "fit only this many samples, and judge all by their model" },
  corrections.param, model.save_param,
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

--- Returns a function that calls learn once for each run, so that run and summarize share a model.
---@generic T
---@param learn fun(p: table): T
---@return fun(p: table): T
function model.once(learn)
  local learned = {}
  return function(p)
    learned[p] = learned[p] or learn(p)
    return learned[p]
  end
end

--- Returns the rows of p.input, or of its shard, as a model judges them.
---@param learned Model
---@param p table
---@param fitted integer[]? the rows that it has just been learned from
---@return Table
function model.apply(learned, p, fitted)
  local options = input.options(p)
  options.fitted = fitted
  report.check_export(not lab.dataset.is_matrix(p.input), p)
  if rawget(p, "truth") and not learned.defects then lab.refuse("--truth scores only maps of defects: leave it out") end
  return learned:apply(p.input, options)
end

--- Adds to a result what a model's rows show.
---@param r Result
---@param study { model: Model } with any more that a Study knows of how that was learned
---@param p table
---@return Result
function model.say(r, study, p)
  local learned, options = study.model, input.options(p)
  local set = learned:pictures(p.input, options)
  if learned.defects then r.table = pictures.write_boxes(r.table) end
  if learned.k > 0 then
    r.table, study.model = learned:grow(p.input, r.table, options)
    study.new_groups, learned = study.model.k - learned.k, study.model
  end
  options.shape = report.shape(p, learned.features)
  study.errors = learned:errors(p.input, options)
  studies.update(study, lab.samples.of_results(r.table, set))
  study.cut = study.scores and (learned.threshold > 0 or not learned.names) and learned.threshold or nil
  local judged, skipped = #study.data, study.data.skipped
  if judged == 0 and study.data.empty > 0 then
    r:say{ text = "no objects found in " .. studies.plural(study.data.empty, "picture") }
    return r
  end
  if judged == 0 then error(("no picture can be read; %s: %s"):format(skipped[1].name, skipped[1].cause), 0) end
  r:note(result.clauses(
    ("%s%s × %d features judged by the model"):format(
      study.fitted and "in all: " or "", studies.plural(judged, "sample"), learned.features),
    study.data.empty > 0 and studies.plural(study.data.empty, "picture") .. " without objects",
    #skipped > 0 and #skipped .. " unreadable skipped", study.maps and "see maps/, masks/, overlays/ and boxes.csv"))
  findings.say_verdicts(r, study, p)
  r.model = rawget(p, "save_model") and learned or nil
  return r
end

--- Adds what model.params ask for to the result of a fit.
---@param r Result
---@param study Study
---@param p table
---@return Result
function model.extend(r, study, p)
  local data = study.data
  local learned = (p.save_model or data.drawn_from)
    and (study.corrected or lab.model.learn(data, nil, { threshold = study.cut }))
  if not data.drawn_from then
    r.model = learned or nil
    return r
  end
  study.model, study.fitted, study.fitted_cut, r.table = learned, data, study.cut, model.apply(learned, p, data.rows)
  return model.say(r, study, p)
end

return model
