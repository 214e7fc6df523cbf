--- The steps that faces, outliers and cluster share. `prepare` starts a study,
--- and `screen` and `group` add columns to its table of samples.
local lab = require("lrrlab")
local evaluation = require("lib.evaluation")
local grouping = require("lib.grouping")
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
  evaluation.label_param, report.params,
}

steps.screen_params, steps.group_params = screening.params, grouping.params

---@class Study
---@field data Samples the samples, with all results so far
---@field X Matrix? their normalised features
---@field scores number[]? the column score
---@field flagged boolean[]? the column outlier
---@field groups integer[]? the column cluster: from 1, and 0 for a sample set aside
---@field confidence number[]? the column confidence
---@field names string[]? the column predicted
---@field maps string[]? the column map
---@field normalize string? the normalisation that was used: center, unit or none
---@field shape table? the { height, width } of a column, if it is a picture
---@field has_error boolean? with scores: whether any of them is not zero
---@field cut number? the score above which a sample was flagged
---@field screening Pass? the fit that gave the scores, unless it was only the grouping
---@field grouping Pass? the fit that gave the groups
---@field affinity Affinity? between the samples of that fit
---@field levels Levels? the groups, and the levels around them
---@field spectral Levels? the same
---@field grouped Samples? the samples that those are of
---@field level_table Table? the rows of levels.csv
---@field islands "directions"|"lengths"|nil what of the samples gave the groups, if no fit did
---@field set_aside boolean? whether a sample that is like no other is in no group
---@field ratings { chain: string, evidence: number, chosen: boolean }[]? the features that were tried for groups
---@field new_groups integer? how many groups the input has added to the model
---@field unclear boolean? whether the fit shows no structure
---@field corrected Model? what repeats the results, if corrections have changed them
---@field model Model? what gave the results, if no fit did
---@field fitted Samples? the part of the input that the model was learned from
---@field fitted_cut number? the threshold of that fit
---@field known Known? the named samples that the model was learned from
---@field rate number? the rate of false alarms that was asked of it
---@field errors Errors? what it leaves unexplained

---@class Pass
---@field fit Fit
---@field data Samples the samples that were fitted

steps.update, steps.screen, steps.group = studies.update, screening.screen, grouping.group

local TRANSFORMS = { center = "center | unit", unit = "unit", none = "" }

--- Normalises the samples, and notes those that are blank or repeat another.
---@param data Samples
---@param p table
---@return Study
function steps.prepare(data, p)
  local normalize = p.normalize
  if normalize == "auto" and (rawget(p, "scorer") or p.method and lab.methods(p.method)[1].distances) then
    local _, brightness = lab.auto.inspect(data.X)
    if not brightness then normalize = "none" end
  end
  local study = steps.update({ shape = report.prepare(data, p) }, data:prepare(TRANSFORMS[normalize]))
  for name, transforms in pairs(TRANSFORMS) do
    if transforms == study.data.transforms then study.normalize = name end
  end
  return study
end

return steps
