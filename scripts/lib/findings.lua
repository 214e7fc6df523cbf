--- Turns a study into what a recipe returns: summary, metrics, results.csv and the report.
local corrections = require("lib.corrections")
local evaluation = require("lib.evaluation")
local flags = require("lib.flags")
local grouping = require("lib.grouping")
local names = require("lib.names")
local report = require("lib.report")
local result = require("lib.result")
local screening = require("lib.screening")
local studies = require("lib.studies")

local findings = {}

local NORMALISED = {
  center = "samples centred and scaled to length 1",
  unit = "samples scaled to length 1",
  none = "samples as they are",
}

---@param r Result
---@param study Study
local function say_method(r, study, p)
  if not study.normalize then return end
  local lambdas, w, pass = {}, study.affinity, study.grouping or study.screening
  for _, use in ipairs({ { study.screening, "for outliers" }, { study.grouping, "for groups" } }) do
    local fit = use[1] and use[1].fit
    if fit and fit.tuned and fit.lambda then
      lambdas[#lambdas + 1] = ("%.3g %s"):format(fit.lambda, use[2])
      r:chose("λ", fit.lambda, use[2])
    end
  end
  if w and w.neighbours and not p.affinity:find("=") then r:chose("neighbours", w.neighbours) end
  if p.normalize == "auto" then r:chose("normalize", study.normalize) end
  local fit = pass and pass.fit or {}
  r:note(result.clauses(
    pass and "method " .. p.method or "scorer " .. p.scorer, NORMALISED[study.normalize],
    #lambdas > 0 and "λ chosen as " .. table.concat(lambdas, " and ") or fit.lambda and ("λ %.3g%s"):format(
      fit.lambda, p.lambda and study.normalize ~= "none" and " (for raw values, add --normalize none)" or ""),
    fit.reduced_rank and "data reduced to rank " .. fit.reduced_rank,
    study.islands and "groups by average linkage" .. (study.islands == "lengths" and ", of the unscaled samples" or ""),
    w and "affinity " .. p.affinity .. (w.neighbours and (" (%d each)"):format(w.neighbours) or "")
      .. (w.landmarks and (" through %d landmarks"):format(w.landmarks) or "")
  ), { lambda = fit.lambda })
end

--- Adds what was found of a study's samples, whether a fit or a model judged them.
---@param r Result
---@param study Study
---@param p table
function findings.say_verdicts(r, study, p)
  if study.groups then grouping.say(r, study, p) end
  if study.names then names.say(r, study) end
  if study.flagged then flags.say(r, study, p) end
  corrections.say(r, study)
  flags.say_notes(r, study.data)
  report.add(r, study, evaluation.say(r, study, p), p)
end

--- Returns the result of a study that has been fitted, after any --corrections. If that was
--- a part of the input, the verdicts wait for lib.model to judge the whole.
---@param study Study
---@param p table
---@return Result
function findings.result(study, p)
  corrections.obey(study, p)
  local r = result.new(study.data:results())
  screening.warn(study)
  study.unclear = study.unclear or (study.levels and grouping.is_unclear or screening.explains_little)(study)
  local blind = not study.levels and screening.are_snapshots(study.data)
  r:say(blind and {
    text = "these pictures share no scene: take what follows as a guess", trust = "guess", metrics = { unclear = 1 },
    detail = "on snapshots, plain features find odd content no better than chance; add --features dino",
  } or study.unclear and {
    text = "no clear groups: take what follows as a guess", trust = "guess", metrics = { unclear = 1 },
    detail = grouping.advice(study),
  } or nil)
  study.unclear = study.unclear or blind
  r:note(study.data.summary[1])
  if study.ratings then studies.say_features(r, "features for groups", study.ratings, "evidence") end
  say_method(r, study, p)
  if not study.data.drawn_from then findings.say_verdicts(r, study, p) end
  return r
end

return findings
