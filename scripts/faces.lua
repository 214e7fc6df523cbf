local lab = require("lrrlab")
local findings = require("lib.findings")
local input = require("lib.input")
local model = require("lib.model")
local screening = require("lib.screening")
local steps = require("lib.steps")

return lab.recipe{
  summary = "set non-faces aside, then group aligned face crops by person",
  help = [[
One person's face under changing light stays near a subspace of few dimensions.
So faces explain one another well, mostly by the same person's, and other
pictures are left with a large error. The crops must be aligned: for whole
photographs, use the recipe people.

--normalize none --lambda 0.18 --affinity abs is the published pipeline.]],
  input = input.help,
  params = { steps.group_params, steps.screen_params, steps.params, input.params, model.params },

  run = function(p)
    -- Each picture becomes a column of X, by default its 20 × 20 grey pixels.
    local data = input.read(p, screening.reading(p))

    -- Brightness and contrast say nothing of identity: centre each column and
    -- scale it to unit length. Blank frames and duplicates stay out of the fits.
    local study = steps.prepare(data, p)

    -- Solve X = XZ + E at a low λ. A picture's score is its distance from those
    -- with a small error. Scores well above the bulk, and faults, are set aside.
    steps.screen(study, p)

    -- Choose the features that show groups most clearly among the faces. Solve
    -- again, join each to its nearest by Z, and cut that graph into k groups.
    steps.group(study, p)

    local r = findings.result(study, p)
    r:say(data.set and not data.objects and study.levels.trust ~= "clear" and {
      text = "this recipe needs aligned crops", detail = "for whole photographs of people, use: lrrlab run people",
    } or nil)
    return model.extend(r, study, p)
  end,
}
