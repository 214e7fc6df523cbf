--- The steps that faces, outliers and cluster share. `prepare` starts a study,
--- and `screen` and `group` add columns to its table of samples.
local lab = require("lrrlab")
local report = require("lib.report")
local screening = require("lib.screening")
local studies = require("lib.studies")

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

steps.screen_params = screening.params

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

steps.update, steps.screen = studies.update, screening.screen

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

--- Groups the samples that `screen`, if it has run, did not flag. If it has not, scores them too.
---@param study Study
---@param p table
function steps.group(study, p)
  local data = studies.choose(study, function(i)
    if study.flagged then return not study.flagged[i] end
    -- Without normalisation a flat sample still has a direction, unless it is zero.
    return study.data.blanks[i] ~= "blank" or study.normalize == "none" and study.X:get(1, i) ~= 0
  end)
  if p.k and p.k > #data and #data < #study.data then
    lab.refuse(("cannot make %d groups, since %s: lower --k"):format(p.k, studies.shortage(study, #data)))
  end

  -- With given parameters one fit serves both purposes, as in the papers.
  local pass = study.screening
  if not pass or pass.fit.tuned then pass = studies.solve(data, p, "groups") end
  data = pass.data
  if not study.screening and pass.fit.has_scores then
    -- In a fit for groups an odd sample may explain itself, and so score lowest.
    if pass.fit.tuned then study.screening = studies.solve(data, p, "outliers") end
    data = screening.scored(study, study.screening or pass)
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
