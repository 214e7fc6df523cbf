local lab = require("lrrlab")
local input = require("lib.input")
local model = require("lib.model")
local names = require("lib.names")
local report = require("lib.report")

local learned_for = {}

--- Learns the model of p.known, once for both run and summarize.
---@param p table
---@return Model, Known
local function learn(p)
  if not learned_for[p] then
    -- Only the known samples' labels teach. Blanks and repeats stay out.
    local data = input.read_examples(p, "known"):known()

    -- Name each known sample from the others. That chooses the features and the
    -- kernel, and shows how high the score of a true member can be.
    local anew = (p.features or "auto") == "auto" and not p.size
    local learned, known = lab.model.learn_names(data, anew)
    learned_for[p] = { model.with_threshold(learned, p.threshold, p.false_alarms), known }
  end
  return unpack(learned_for[p])
end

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
    { name = "save-model", default = false, help = "write model.json, for lrrlab apply" },
    report.params,
    input.params,
  },

  run = function(p)
    report.check_export(not lab.dataset.is_matrix(p.input), p)
    return learn(p):apply(p.input, (input.options(p)))
  end,

  -- For shards, this runs once: in lrrlab merge.
  summarize = function(rows, p)
    local learned, known = learn(p)
    local result = names.summarize(learned, rows, p, known)
    result.model = p.save_model and learned or nil
    return result
  end,
}
