local lab = require("lrrlab")
local batches = require("lib.batches")
local findings = require("lib.findings")
local input = require("lib.input")
local model = require("lib.model")
local steps = require("lib.steps")

return lab.recipe{
  summary = "group every sample by the subspace that it lies near",
  help = [[
Nothing is set aside but samples that are entirely blank. Where some samples
belong to no group, use the faces recipe, which works on any aligned data.

--normalize none --lambda 0.18 --affinity abs is the published pipeline.]],
  input = input.help,
  params = { steps.group_params, batches.param, steps.params, input.params, model.params },

  run = function(p)
    -- Each sample becomes a column of X.
    local data = input.read(p)

    -- A subspace holds directions, not lengths: scale the columns to unit
    -- length. Duplicates stay out of the fit and follow their originals.
    local study = steps.prepare(data, p)

    -- For pictures, choose the features that show groups most clearly. Solve
    -- X = XZ + E, join each sample to its nearest by Z, and find that graph's groups
    -- at every level. Compact groups that lie apart are found by average linkage.
    steps.group(study, p)

    local r = model.extend(findings.result(study, p), study, p)
    batches.say_groups(r, study, p)
    return r
  end,
}
