--- Maps where each picture is unlike the good ones.
local lab = require("lrrlab")
local defects = require("lib.defects")
local model = require("lib.model")
local pictures = require("lib.pictures")

--- Warns if the threshold rests on a good picture that is far from the others.
---@param scores number[]
---@param names string[]
---@param cut number
local function warn_of_odd_picture(scores, names, cut)
  local worst = 1
  for i, score in ipairs(scores) do
    if score > scores[worst] then worst = i end
  end
  if cut > select(2, lab.threshold(scores)) then
    lab.warn(("the threshold is raised by good pictures unlike the rest, such as %s: "):format(names[worst])
      .. "if that is bad, take it out of --good")
  end
end

---@param p table
---@return Model
local function learn(p)
  if p.false_alarms and not p.good then lab.refuse("--false-alarms needs known good pictures: give --good") end
  if p.good and lab.dataset.is_matrix(p.good) then lab.refuse("--good must be pictures, as the input is") end
  defects.check(p, p.channel)
  local set = p.good
    and lab.samples.read(p.good, { only = "good", labels = "none", channel = p.channel, strict = p.strict }).set
    or defects.pictures(p, p.channel)

  -- Patches are the samples. They are sorted into subspaces by their looks and, as far as
  -- the pictures are in line, by their position. Without --good, odd pictures are left out first.
  local learned, scores, names = lab.defects.learn(set, {
    features = p.features, patches = p.patches, good = p.good ~= nil, channel = p.channel,
  })

  -- The scores of held-out good pictures give the threshold for a rate of false alarms.
  local rate = defects.rate(p)
  learned = model.with_threshold(learned, p.threshold, rate)
  if rate then warn_of_odd_picture(scores, names, learned.threshold) end
  return learned
end

-- Every shard learns the same model, and so does lrrlab merge.
local models = {}
local function model_for(p)
  models[p] = models[p] or learn(p)
  return models[p]
end

return lab.recipe{
  summary = "map where each picture is unlike the good ones, and flag those with defects",
  help = [[
With --good, at least 5 pictures say what is normal, and the threshold holds a rate of
false alarms. Without it, most of the input must be good.]],
  input = "a video, or a folder, pattern or CSV list of pictures",
  params = {
    { name = "good", help = "known good pictures, in any form that the input may have, or a corrections.csv" },
    model.false_alarms_param,
    { name = "threshold", type = "number", positive = true, help = "the score above which to flag; a usual one is 1" },
    { name = "features", default = "derivatives", help = "what describes the patches, such as dino" },
    { name = "patches", type = "integer", default = 784, min = 16, max = 16384,
      help = "about how many patches a picture has; more find smaller defects" },
    defects.truth_param,
    { name = "outlier-label", help = "the label of the pictures with known defects, to score the result" },
    { name = "labels", help = "a column or file of labels, or none; they only score the result" },
    { name = "save-model", default = false, help = "write model.json, for lrrlab apply" },
    pictures.params,
  },

  -- A patch's value in the map is its squared distance from the nearest subspace,
  -- and a picture's score is the mean of its highest values.
  run = function(p) return defects.map(model_for(p), p) end,

  summarize = function(rows, p)
    local result = defects.summarize(model_for(p), rows, p)
    result.model = p.save_model and model_for(p) or nil
    return result
  end,
}
