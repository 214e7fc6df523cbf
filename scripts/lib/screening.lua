--- The step that scores and flags outliers, and what the summary says of it.
local lab = require("lrrlab")
local studies = require("lib.studies")

local count = studies.count

local screening = {}

screening.params = {
  { name = "threshold", default = "auto", help = "a score, or a rule: auto, otsu, top:fraction=0.1, support" },
}

--- Adds the scores of a pass to its samples. One that it left out gets the top score.
---@return Samples
function screening.scored(study, pass)
  local scores, highest = pass.fit.scores, study.normalize == "none" and 0 or 1
  study.has_error = false
  for i, nonzero in ipairs((lab.threshold(scores, "support", { data = pass.data.X }))) do
    highest, study.has_error = math.max(highest, scores[i]), study.has_error or nonzero
  end
  return pass.data:with({ score = scores }, { score = highest })
end

--- Chooses what --threshold auto means for a pass.
---@return string|number
local function default_rule(study, pass)
  if not study.has_error or pass.fit.rank == 0 then return "top:fraction=0" end
  if not (pass.fit.tuned and study.normalize == "center") then return "auto" end
  -- These scores are shares of a picture. Many outliers in a small set can pass
  -- for spread, but not if they are mostly unexplained while others are explained.
  local _, cut = lab.threshold(pass.fit.scores, "auto")
  local _, low = lab.threshold(pass.fit.scores, "top:fraction=0.7")
  return low < 0.45 and math.min(cut, 0.65) or cut
end

--- Scores every sample by its error, and flags the high scores and the blanks.
---@param study Study
---@param p table
function screening.screen(study, p)
  -- Normalising magnifies a blank frame's noise; without that, all are fitted as they are.
  local data = studies.choose(study, function(i) return study.data.blanks[i] == "" or study.normalize == "none" end)
  local pass, flagged = studies.solve(data, p, "outliers"), {}
  if pass.fit.has_scores then
    data = screening.scored(study, pass)
    local rule = p.threshold == "auto" and default_rule(study, pass) or p.threshold
    flagged, study.cut = lab.threshold(pass.fit.scores, rule, { data = data.X })
  end
  for i, blank in ipairs(data.blanks) do flagged[i] = flagged[i] or blank ~= "" end
  pass.data = data:with({ outlier = flagged }, { outlier = true })
  study.screening = pass
  studies.update(study, pass.data)
end

--- Tells whether most samples are unflagged and yet unexplained.
---@param study Study
function screening.explains_little(study)
  if not study.screening.fit.tuned or study.normalize == "none" then return false end
  local unexplained = count(study.scores, function(score, i) return score > 0.6 and not study.flagged[i] end)
  return unexplained > #study.scores / 2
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
  if not study.cut then return ("method %s gives no scores, so only blank samples are set aside"):format(p.method) end
  metrics.threshold = study.cut
  local rule = tonumber(p.threshold) and "fixed" or p.threshold
  return ("%d flagged as outliers (%.1f%%); threshold %s: score above %.3g"):format(
    metrics.outliers, 100 * metrics.outliers / #study.flagged, rule, study.cut)
end

--- Counts the blank and repeated samples, if there are any.
---@param study Study
function screening.describe_notes(study)
  local blanks = count(study.data.blanks, function(blank) return blank ~= "" end)
  local copies = count(study.data.repeated, function(repeated) return repeated end)
  local parts = {}
  if blanks > 0 then parts[#parts + 1] = blanks .. " blank, nearly blank or saturated" end
  if copies > 0 then parts[#parts + 1] = copies .. " the same as another, or nearly, and given its result" end
  return #parts > 0 and table.concat(parts, "; ") .. " (see the note column)" or nil
end

return screening
