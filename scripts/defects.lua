--- Maps where each picture is unlike the good ones.
local lab = require("lrrlab")
local corrections = require("lib.corrections")
local evaluation = require("lib.evaluation")
local good = require("lib.good")
local input = require("lib.input")
local model = require("lib.model")
local pictures = require("lib.pictures")
local report = require("lib.report")
local result = require("lib.result")
local screening = require("lib.screening")
local studies = require("lib.studies")

local learn = model.once(function(p)
  good.check(p)
  if lab.dataset.is_matrix(p.input) then lab.refuse("defects are found in pictures, not in a matrix") end
  if p.good and lab.dataset.is_matrix(p.good) then lab.refuse("--good must be pictures, as the input is") end
  local options = { labels = p.labels, channel = p.channel, strict = p.strict, objects = p.objects, join = p.join }
  local set = lab.images.load(p.input, options)
  if p.truth then evaluation.truth(set, p) end
  if p.good then
    options.only, options.labels, options.also = "good", "none", corrections.having(p, "good")
    set = lab.samples.read(p.good, options).set
  elseif p.corrections then
    set = (corrections.having(p, "good", "") or { set = set }).set
  end

  -- Patches are the samples. They are sorted into subspaces by their looks and, as far as
  -- the pictures are in line, by their position. Without --good, odd pictures are left out first.
  local learned, scores, names = lab.defects.learn(set, {
    features = p.features, patches = p.patches, scorer = p.scorer, good = p.good ~= nil, channel = p.channel,
    ignore = p.ignore,
  })

  if #scores == 1 and p.false_alarms then lab.refuse("one good picture holds no rate of false alarms: give more") end

  -- The scores of held-out good pictures give the threshold for a rate of false alarms.
  return good.decide(learned, scores, names, p)
end)

return lab.recipe{
  summary = "map where each picture is unlike the good ones, and flag those with defects",
  help = [[
With --good, one or more pictures say what is normal, and the threshold holds a rate of
false alarms. Without it, most of the input must be good.]],
  input = "a video, or a folder, pattern or CSV list of pictures",
  params = {
    good.params,
    { name = "threshold", type = "number", positive = true, help = "the score above which to flag; a usual one is 1" },
    { name = "features", default = "derivatives:relative=true", help = "what describes the patches, such as dino" },
    { name = "patches", type = "integer", default = 784, min = 16, max = 16384,
      help = "about how many patches a picture has; more find smaller defects" },
    { name = "labels", help = "a column or file of labels, or none; they only score the result" },
    screening.scorer_param, evaluation.truth_param, evaluation.label_param, model.save_param, report.export_params,
    corrections.param, pictures.params, pictures.ignore_param, input.object_params,
  },

  -- A patch's value in the map is its squared distance from the nearest subspace,
  -- and a picture's score is the mean of its highest values.
  run = function(p) return model.apply(learn(p).model, p) end,

  -- For shards, this runs once: in lrrlab merge.
  summarize = function(rows, p)
    local r, facts = result.new(rows), learn(p).model.defects
    local position = ("explains %.0f%% of the variance"):format(100 * facts.position)
    local from = studies.plural(facts.pictures, "picture")
    if facts.copies > 0 then
      from = ("%s and %d %s copies"):format(from, facts.copies, facts.turns and "turned" or "shifted")
    end
    r:note(("learned from %s of %d × %d patches, as %s; position %s"):format(
      from, facts.across, facts.down, facts.chain, position), { position = facts.position })
    r:chose("position", position, "the more it does, the nearer a patch's matches must lie")
    return model.say(r, learn(p), p)
  end,
}
