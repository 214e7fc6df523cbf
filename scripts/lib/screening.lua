--- The step that scores and flags outliers, and what the summary says of it.
local lab = require("lrrlab")
local studies = require("lib.studies")

local count = studies.count

local screening = {}

screening.params = {
  { name = "threshold", default = "auto", help = "a score, or a rule: auto, otsu, top:fraction=0.1, support" },
}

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
  return count(nonzero, function(is) return is end) > 0
end

--- Adds the scores of a pass to its samples. One that it left out gets the top score.
---@return Samples
function screening.scored(study, pass)
  local scores, highest = pass.fit.scores, study.normalize == "none" and 0 or 1
  study.has_error = has_error(pass)
  for _, score in ipairs(scores) do highest = math.max(highest, score) end
  return pass.data:with({ score = scores }, { score = highest })
end

--- Fits the samples for their errors, and returns them with their scores, if the method gives any.
---@param checked boolean whether to check the samples first
---@param refine boolean? whether to refine the errors; by default, if checked and the method tuned itself
---@return Samples
local function fit_and_score(study, p, checked, refine)
  if checked then studies.update(study, study.data:check()) end
  -- Normalising magnifies a blank frame's noise; without that, all are fitted as they are.
  local data = studies.choose(study, function(i) return study.data.blanks[i] == "" or study.normalize == "none" end)
  study.screening = studies.solve(data, p, "outliers")
  local fit = study.screening.fit
  if not fit.has_scores then return data end
  study.has_error = has_error(study.screening)
  return data:score(fit.scores, { refine = refine or checked and fit.tuned and fit.has_error })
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
  study.screening.data = data:with({ outlier = flagged }, { outlier = true })
  studies.update(study, study.screening.data)
end

--- Checks and scores every sample, and flags the high scores and the blanks.
---@param study Study
---@param p table
function screening.screen(study, p)
  flag(study, fit_and_score(study, p, study.normalize ~= "none" and is_checked(p)), p.threshold)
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
  local fit, flagged = study.screening.fit, study.screening.data:column("outlier")
  if not fit.tuned or study.normalize == "none" then return false end
  return count(fit.scores, function(score, i) return score > 0.6 and not flagged[i] end) > #flagged / 2
end

--- Warns of a fit whose Z or E is zero.
---@param study Study
function screening.warn(study)
  if study.screening and study.screening.fit.rank == 0 then
    lab.warn("Z is all zero, so the scores say nothing: the samples are unrelated, or --lambda is too small")
  elseif study.scores and not study.has_error then
    lab.warn("E is all zero, so no sample stands out: the data are free of noise, or --lambda is too large")
  end
end

--- Says how many samples were flagged and by which rule, and adds that to the metrics.
---@param study Study
function screening.describe(study, p, metrics)
  metrics.outliers = count(study.flagged, function(flagged) return flagged end)
  if not study.cut then return ("method %s gives no scores, so only blanks and faults are flagged"):format(p.method) end
  metrics.threshold = study.cut
  local rule = tonumber(p.threshold) and "fixed" or p.threshold
  local line = ("%d flagged as outliers (%.1f%%); threshold %s: score above %.3g"):format(
    metrics.outliers, 100 * metrics.outliers / #study.flagged, rule, study.cut)
  local borderline, is_break = lab.auto.borderline(study.scores, study.cut)
  if is_break or rule ~= "auto" then return line end
  if metrics.outliers == 0 then return line, "the scores show no break: no sample stands apart from the rest" end
  return line, ("the scores show no break: %d lie within a tenth of the threshold (see the report)"):format(borderline)
end

--- Counts the faults, and the blank and repeated samples, if there are any.
---@param study Study
function screening.describe_notes(study)
  local data, parts, faults, totals = study.data, {}, {}, {}
  for _, fault in ipairs(data.faults) do
    if fault ~= "" and not totals[fault] then faults[#faults + 1] = fault end
    totals[fault] = (totals[fault] or 0) + 1
  end
  for i, fault in ipairs(faults) do faults[i] = ("%s (%d)"):format(fault, totals[fault]) end
  local blanks = count(data.blanks, function(blank) return blank ~= "" end)
  local copies = count(data.repeated, function(repeated) return repeated end)
  if #faults > 0 then parts[#parts + 1] = "faults: " .. table.concat(faults, ", ") end
  if blanks > 0 then parts[#parts + 1] = blanks .. " blank, nearly blank or saturated" end
  if copies > 0 then parts[#parts + 1] = copies .. " the same as another, or nearly, and given its result" end
  return #parts > 0 and table.concat(parts, "; ") .. " (see the note column)" or nil
end

return screening
