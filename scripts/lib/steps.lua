--- The steps that faces, outliers and cluster share. `prepare` starts a study,
--- and `screen` and `group` add columns to its table of samples.
local lab = require("lrrlab")
local report = require("lib.report")

local steps = {}

steps.params = {
  { name = "method", default = "lrr", help = "how samples explain one another, with any options: ssc:lambda=20" },
  { name = "lambda", type = "number", positive = true, help = "weight of the error term; unset, chosen from the data" },
  {
    name = "normalize", default = "auto", choices = { "auto", "center", "unit", "none" },
    help = "unit scales each sample to length 1; center removes its mean first, as auto does for pictures",
  },
  { name = "outlier-label", help = "the label of the known outliers, to score the result" },
  report.params,
}

steps.screen_params = {
  { name = "threshold", default = "auto", help = "a score, or a rule: auto, otsu, top:fraction=0.1, support" },
}

steps.group_params = {
  { name = "k", type = "integer", min = 1, help = "number of groups; unset, it is estimated" },
  { name = "affinity", default = "neighbours", help = "weights between samples: neighbours, angular or abs" },
}

---@class Study
---@field data Samples the samples, with all results so far
---@field X Matrix? their normalised features
---@field scores number[]? the column score
---@field flagged boolean[]? the column outlier
---@field groups integer[]? the column cluster: from 1, and 0 for a sample set aside
---@field confidence number[]? the column confidence
---@field normalize string? the normalisation that was used: center, unit or none
---@field shape table? the { height, width } of a column, if it is a picture
---@field has_error boolean? with scores: whether any of them is not zero
---@field cut number? the score above which a sample was flagged
---@field screening Pass? the fit that gave the scores, unless it was only the grouping
---@field grouping Pass? the fit that gave the groups
---@field affinity Affinity? between the samples of that fit
---@field spectral table? the details that lab.spectral gave

---@class Pass
---@field fit Fit
---@field data Samples the samples that were fitted

--- Gives a study a newer table of samples.
---@param study table
---@param data Samples
---@return Study
function steps.update(study, data)
  data = data:all()
  study.data, study.X = data, data.X
  study.scores, study.flagged = data:column("score"), data:column("outlier")
  study.groups, study.confidence = data:column("cluster"), data:column("confidence")
  return study
end

local TRANSFORMS = { center = "center | unit", unit = "unit", none = "" }

--- Normalises the samples, and notes those that are blank or repeat another.
---@param data Samples
---@param p table
---@return Study
function steps.prepare(data, p)
  local study = steps.update({ shape = report.prepare(data, p) }, data:prepare(TRANSFORMS[p.normalize]))
  for name, transforms in pairs(TRANSFORMS) do
    if transforms == study.data.transforms then study.normalize = name end
  end
  return study
end

--- Says what has left too few of the samples for a fit, or for k groups.
local function shortage(study, left)
  local counts, parts = { blank = 0, repeated = 0, flagged = 0 }, {}
  for i, repeated in ipairs(study.data.repeated) do
    local cause = study.data.blanks[i] ~= "" and "blank" or repeated and "repeated"
      or study.flagged and study.flagged[i] and "flagged"
    if cause then counts[cause] = counts[cause] + 1 end
  end
  for _, cause in ipairs({ "blank", "repeated", "flagged" }) do
    if counts[cause] > 0 then parts[#parts + 1] = counts[cause] .. " " .. cause end
  end
  return ("setting aside %s leaves %d of the %d samples"):format(table.concat(parts, " and "), left, #study.data)
end

--- Returns the samples that `wanted` accepts, without repeats. There must be two.
---@param wanted fun(sample: integer): boolean
---@return Samples
local function choose_samples(study, wanted)
  local chosen = {}
  for i, repeated in ipairs(study.data.repeated) do
    if not repeated and wanted(i) then chosen[#chosen + 1] = i end
  end
  if #chosen < 2 then
    local cure = study.flagged and "raise --threshold" or "give at least 2 that differ"
    error(shortage(study, #chosen) .. ": " .. cure, 0)
  end
  return study.data:subset(chosen)
end

--- Fits some samples. The method chooses the parameters that the user has not.
---@param data Samples
---@param purpose "groups"|"outliers"
---@return Pass
local function solve(data, p, purpose)
  return { data = data, fit = lab.fit(p.method, data.X, { lambda = p.lambda }, { purpose = purpose, tol = 1e-4 }) }
end

--- Adds the scores of a pass to its samples. One that it left out gets the top score.
---@return Samples
local function scored(study, pass)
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
function steps.screen(study, p)
  -- Normalising magnifies a blank frame's noise; without that, all are fitted as they are.
  local data = choose_samples(study, function(i) return study.data.blanks[i] == "" or study.normalize == "none" end)
  local pass, flagged = solve(data, p, "outliers"), {}
  if pass.fit.has_scores then
    data = scored(study, pass)
    local rule = p.threshold == "auto" and default_rule(study, pass) or p.threshold
    flagged, study.cut = lab.threshold(pass.fit.scores, rule, { data = data.X })
  end
  for i, blank in ipairs(data.blanks) do flagged[i] = flagged[i] or blank ~= "" end
  pass.data = data:with({ outlier = flagged }, { outlier = true })
  study.screening = pass
  steps.update(study, pass.data)
end

--- Groups the samples that `screen`, if it has run, did not flag. If it has not, scores them too.
---@param study Study
---@param p table
function steps.group(study, p)
  local data = choose_samples(study, function(i)
    if study.flagged then return not study.flagged[i] end
    -- Without normalisation a flat sample still has a direction, unless it is zero.
    return study.data.blanks[i] ~= "blank" or study.normalize == "none" and study.X:get(1, i) ~= 0
  end)
  if p.k and p.k > #data and #data < #study.data then
    lab.refuse(("cannot make %d groups, since %s: lower --k"):format(p.k, shortage(study, #data)))
  end

  -- With given parameters one fit serves both purposes, as in the papers.
  local pass = study.screening
  if not pass or pass.fit.tuned then pass = solve(data, p, "groups") end
  data = pass.data
  if not study.screening and pass.fit.has_scores then
    -- In a fit for groups an odd sample may explain itself, and so score lowest.
    if pass.fit.tuned then study.screening = solve(data, p, "outliers") end
    data = scored(study, study.screening or pass)
  end

  study.grouping, study.affinity = pass, pass.fit:affinity(p.affinity)
  local excluded, notes = data:column("outlier"), {}
  local groups, details = lab.spectral(study.affinity, p.k, { exclude = excluded })
  for i, group in ipairs(groups) do
    notes[i] = group == 0 and not (excluded and excluded[i]) and "tied to no other sample" or ""
  end
  local found = { cluster = groups, confidence = details.confidence, note = notes }
  pass.data = data:with(found, { cluster = 0, confidence = 0 })
  study.spectral = details
  steps.update(study, pass.data)
end

return steps
