local lab = require("lrrlab")
local defects = require("lib.defects")
local input = require("lib.input")
local model = require("lib.model")
local names = require("lib.names")
local report = require("lib.report")

local function read_model(p) return model.with_threshold(lab.model.read(p.model), p.threshold, p.false_alarms) end

return lab.recipe{
  summary = "score and group new samples with a saved model",
  help = "Make the model by running faces, outliers, cluster, recognize or defects with --save-model.",
  input = input.help,
  params = {
    { name = "model", required = true, help = "a model.json, or the folder that holds it" },
    { name = "features", help = "the new pictures' embeddings, if the model was fitted to such a file" },
    { name = "threshold", type = "number", help = "the score above which to flag; unset, the model's own" },
    model.false_alarms_param,
    { name = "outlier-label", help = "the label of the known outliers, to score the result" },
    defects.truth_param,
    report.params,
    input.reading_params,
  },

  run = function(p)
    report.check_export(not lab.dataset.is_matrix(p.input), p)
    -- The model brings its own features, so new samples are read as the fitted ones were.
    local options, chain = input.options(p)
    if chain then lab.refuse("the model has its own feature steps: --features takes only a file of embeddings") end
    local learned = read_model(p)
    if learned.defects then return defects.apply(learned, p) end
    if p.truth then lab.refuse("--truth scores only a model of defects: leave it out") end
    return learned:apply(p.input, options)
  end,

  -- For shards, this runs once: in lrrlab merge.
  summarize = function(rows, p)
    local learned = read_model(p)
    if learned.names then return names.summarize(learned, rows, p) end
    if learned.defects then return defects.summarize(learned, rows, p) end
    return model.summarize(learned, rows, p, nil, p.false_alarms)
  end,
}
