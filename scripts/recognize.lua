local lab = require("lrrlab")
local corrections = require("lib.corrections")
local input = require("lib.input")
local model = require("lib.model")
local names = require("lib.names")
local report = require("lib.report")
local result = require("lib.result")

local learn = model.once(function(p)
  -- Only the known samples' labels teach. Blanks and repeats stay out.
  local data = input.read_examples(p, "known"):known()

  -- Name each known sample from the others. That chooses the features and the
  -- kernel, and shows how high the score of a true member can be.
  local choose_extractors = (p.features or "auto") == "auto" and not p.size
  local learned, known = lab.model.learn_names(data, choose_extractors)
  learned = corrections.teach(model.with_threshold(learned, p.threshold, p.false_alarms), p)
  return { model = learned, known = known, rate = p.false_alarms }
end)

return lab.recipe{
  summary = "name samples after labelled examples, and flag strangers",
  help = [[
Each sample is written as a combination of the known ones, and gets the name
whose samples have the largest share. If no name stands out, or its samples are
far away, the score is high and the sample is flagged as a stranger.]],
  input = input.help,
  params = {
    { name = "known", required = true, help = "named samples: a folder a name, a list, a matrix or corrections.csv" },
    { name = "known-labels", help = "a variable, column or file of the known samples' names, if they are not found" },
    { name = "threshold", type = "number", positive = true, help = "the score above which a sample is a stranger" },
    {
      name = "false-alarms", type = "number", positive = true, max = 0.5,
      help = "the share of true members that may be flagged; unset, chosen from the known samples",
    },
    { name = "outlier-label", help = "a label of true strangers, to score the result; any unknown label is one too" },
    corrections.param, model.save_param, report.params, input.params,
  },

  run = function(p) return model.apply(learn(p).model, p) end,

  -- For shards, this runs once: in lrrlab merge.
  summarize = function(rows, p)
    local r, study = result.new(rows), learn(p)
    names.say_known(r, study.model, study.known)
    return model.say(r, study, p)
  end,
}
