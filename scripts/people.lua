local lab = require("lrrlab")
local corrections = require("lib.corrections")
local evaluation = require("lib.evaluation")
local findings = require("lib.findings")
local grouping = require("lib.grouping")
local input = require("lib.input")
local model = require("lib.model")
local report = require("lib.report")
local studies = require("lib.studies")

--- Two groups are one person if the root mean square distance between their faces is below this.
--- The network's author takes 0.6 for a single pair, but a face has many more pairs that it must stay out of.
local SAME_PERSON = 0.57

return lab.recipe{
  summary = "find the faces in photographs, and group them by person",
  help = [[
Needs "lrrlab fetch faces" once. Groups are numbered from the largest, and --export
gives each person every photograph that shows them.

The model, the cache and the report hold biometric data. Accuracy is lower for
children, and varies between populations.]],
  input = "a folder, pattern or CSV list of photographs",
  params = {
    grouping.level_params, report.export_params, corrections.param, model.save_param,
    input.labels_param, evaluation.label_param, input.strict_param,
  },

  run = function(p)
    -- Each face is straightened, and becomes a column of 128 numbers. Their distances have a fixed meaning.
    if lab.dataset.is_matrix(p.input) then lab.refuse("people takes photographs: use cluster for embeddings") end
    local data = lab.samples.read(p.input, { objects = "faces", labels = p.labels, strict = p.strict })
    data = data:extract("face"):prepare("")
    local study = studies.update({}, data)

    -- Merge faces by average linkage. Two in one photograph are seldom one person,
    -- and a tiny or blurred one may only join a group that the others have formed.
    local levels = lab.groups.islands(data.X, {
      k = p.k, level = p.level, reach = SAME_PERSON ^ 2, origins = data.origins, weak = data.weak,
    })
    grouping.keep(study, data, levels:by_size(), p)

    return model.extend(findings.result(study, p), study, p)
  end,
}
