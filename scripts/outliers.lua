local lab = require("lrrlab")
local findings = require("lib.findings")
local good = require("lib.good")
local input = require("lib.input")
local model = require("lib.model")
local screening = require("lib.screening")
local steps = require("lib.steps")

return lab.recipe{
  summary = "rank the samples and flag those that do not belong",
  help = [[
A sample belongs if the others explain it: if it lies near a subspace that many
share. Unusual samples that are many and alike form a subspace too, and are
found as a group by the cluster recipe instead. Pictures are also checked for faults such as blur.

With --good, only those samples say what belongs, and the threshold holds a rate
of false alarms.]],
  input = input.help,
  params = { steps.screen_params, screening.scorer_param, good.params, steps.params, input.params, model.params },

  run = function(p)
    good.check(p)

    -- Each sample to learn from becomes a column of X.
    local data = p.good and good.read(p) or input.read(p, screening.reading(p))

    -- Scale the columns to unit length, so that a score is the share of a sample
    -- left unexplained. Blank samples and duplicates stay out of the fit.
    local study = steps.prepare(data, p)

    -- Check for faults, and solve X = XZ + E at a λ too low for a sample to explain
    -- itself. Its score is its distance from the others, of which those with a large
    -- column of E count little. Faults and scores well above the bulk are flagged.
    local screen = p.good and screening.calibrate or steps.screen
    screen(study, p)
    if not study.scores then
      lab.refuse(("method %s gives no outlier scores: choose one that does, such as lrr"):format(p.method))
    end

    if p.good then return good.judge(study, p) end
    return model.extend(findings.result(study, p), study, p)
  end,
}
