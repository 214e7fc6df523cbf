--- The step that scores and flags outliers.
local lab = require("lrrlab")
local studies = require("lib.studies")

local count = studies.count

local screening = {}

screening.params = {
  { name = "threshold", default = "auto", help = "a score, or a rule: auto, otsu, top:fraction=0.1, support" },
}

screening.scorer_param = { name = "scorer", help = "a scorer to use in place of the subspaces, with any options" }

--- The published pipeline and the exact test take the method's errors as they are.
local function is_checked(p) return p.normalize ~= "none" and p.threshold ~= "support" end

--- Returns the options of input.read with which `screen` need not decode pictures again.
---@param p table
---@return table
function screening.reading(p) return { sketch = is_checked(p) } end

--- Tells whether any error of a pass is more than zero.
---@param pass Pass
local function has_error(pass)
  local nonzero = lab.threshold(pass.fit.scores, "support", { data = pass.data.X })
  return count(nonzero) > 0
end

--- More samples are scored in parts, which share their subspaces and need far less memory.
local MOST_AT_ONCE = 131072

--- Returns some samples with a method's own scores. All others get the top score.
---@param data Samples
---@param pass Pass? a fit of them that serves for scores too
---@return Samples
function screening.scored(study, data, p, pass)
  local scores, highest = {}, study.normalize == "none" and 0 or 1
  local parts = pass and 1 or math.ceil(#data / MOST_AT_ONCE)
  for first = 1, parts do
    local members = {}
    for i = first, #data, parts do members[#members + 1] = i end
    study.screening = pass or studies.solve(data:subset(members), p, "outliers")
    for k, score in ipairs(study.screening.fit.scores) do
      scores[members[k]], highest = score, math.max(highest, score)
    end
  end
  study.has_error = has_error(study.screening)
  return data:with({ score = scores }, { score = highest })
end

--- Fits the samples for their errors, and returns them with their scores, if the method gives any.
---@param checked boolean whether to check the samples first
---@param good boolean? whether they are known to be good
---@return Samples
local function fit_and_score(study, p, checked, good)
  if checked then studies.update(study, study.data:check()) end
  -- Normalising magnifies a blank frame's noise; without that, all are fitted as they are.
  local data = studies.choose(study, function(i) return study.data.blanks[i] == "" or study.normalize == "none" end)
  if rawget(p, "scorer") then return data:score_by(p.scorer) end
  study.screening = studies.solve(data, p, "outliers")
  local fit = study.screening.fit
  if not fit.has_scores then return data end
  study.has_error = has_error(study.screening)
  if not good then return data:score(fit.scores, { refine = checked and fit.tuned and fit.has_error }) end
  -- Good samples weigh alike. A weight from a sample's own error would leak it into the others' scores.
  local usual = lab.matrix.new(fit.scores):median()
  return data:score(lab.matrix.ones(#data, 1) * usual, { refine = true })
end

--- Flags the scored samples above a threshold, and the blanks. Without scores, it flags the faults.
---@param data Samples
---@param rule string
local function flag(study, data, rule)
  local flagged = {}
  if data.threshold then
    local cut = rule == "auto" and data.threshold or rule
    flagged, study.cut = lab.threshold(data:column("score"), cut, { data = data.X })
  end
  for i, blank in ipairs(data.blanks) do
    flagged[i] = flagged[i] or blank ~= "" or not data.threshold and data.faults[i] ~= ""
  end
  data = data:with({ outlier = flagged }, { outlier = true })
  if study.screening then study.screening.data = data end
  studies.update(study, data)
end

--- Checks and scores every sample, and flags the high scores and the blanks.
---@param study Study
---@param p table
function screening.screen(study, p)
  local checked = is_checked(p) and (study.normalize ~= "none" or rawget(p, "scorer") ~= nil)
  flag(study, fit_and_score(study, p, checked), p.threshold)
end

--- Is `screen` for samples that are known to be good. Their model can hold a rate of false alarms.
---@param study Study
---@param p table
function screening.calibrate(study, p)
  studies.update(study, study.data:merge_repeats())
  local data = fit_and_score(study, p, true, true)
  flag(study, data.threshold and data:calibrate() or data, "auto")
end

--- Tells whether most samples are unflagged and yet unexplained by the fit.
---@param study Study
function screening.explains_little(study)
  if not study.screening then return false end
  local fit, flagged = study.screening.fit, study.screening.data:column("outlier")
  if not fit.tuned or study.normalize == "none" then return false end
  return count(fit.scores, function(score, i) return score > 0.6 and not flagged[i] end) > #flagged / 2
end

--- Tells whether samples are pictures that no network has described.
---@param data Samples
---@return boolean
function screening.has_plain_features(data)
  local chain = data.chain.text
  return data.from_pictures and not (chain:find("dino") or chain:find("face"))
end

--- Tells whether samples are pictures that share too little for their plain features.
---@param data Samples
---@return boolean
function screening.are_snapshots(data) return screening.has_plain_features(data) and data:are_snapshots() end

--- Warns of a fit whose Z is zero, or whose E is at a λ that was not chosen from the data.
---@param study Study
function screening.warn(study)
  if study.screening and study.screening.fit.rank == 0 then
    lab.warn("Z is all zero, so the scores say nothing: the samples are unrelated, or --lambda is too small")
  elseif study.has_error == false and not study.screening.fit.tuned then
    lab.warn("E is all zero, so no sample stands out: the data are free of noise, or --lambda is too large")
  end
end

return screening
