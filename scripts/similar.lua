local lab = require("lrrlab")
local input = require("lib.input")
local result = require("lib.result")
local screening = require("lib.screening")
local studies = require("lib.studies")

--- The report shows so many examples, and so many matches of each.
local EXAMPLES, MATCHES = 20, 24

--- Returns the names and features of the examples. One of the input is taken from there.
---@param data Samples
local function read_examples(data, p)
  for i, name in ipairs(data.names) do
    if name == p.to then return data:subset({ i }) end
  end
  local options = input.options(p)
  if lab.dataset.is_matrix(p.to) ~= (options.embeddings ~= nil or not data.set) then
    lab.refuse(("--to must name one of the samples, such as %s, or be %s"):format(
      data.names[1], lab.dataset.is_matrix(p.to) and "pictures" or "a matrix of the same features"))
  end
  options.labels = not lab.dataset.is_matrix(p.to) and "none" or nil
  options.embeddings, options.channel = nil, p.channel
  local examples = lab.samples.read(p.to, options):extract(data.chain)
  if examples.X.rows ~= data.X.rows then
    lab.refuse(("--to has %d features, and the input %d"):format(examples.X.rows, data.X.rows))
  end
  return examples
end

return lab.recipe{
  summary = "find the samples that are most like given ones",
  help = [[
results.csv lists the samples, the nearest first, each with the example that it
is most like. Similarity is the cosine of their features. For photographs, add
--features dino.]],
  input = input.help,
  params = {
    { name = "to", required = true, help = "the examples: a picture, folder, list or matrix, or a sample's name" },
    input.params,
  },

  run = function(p)
    local data = input.read(p)
    local examples = read_examples(data, p)
    local _, brightness = lab.auto.inspect(data.X)
    local function scaled(X) return (lab.features.transform(X, brightness and "center | unit" or "unit")) end
    local cosines = scaled(examples.X):t() * scaled(data.X)

    local best, order = cosines:max("columns"):sort{ descending = true }
    local like, names, labels, wanted = cosines:argmax("columns"):list(), data.names, data.labels or {}, examples.names
    local rows = {}
    for k, similarity in ipairs(best:list()) do
      local i = order[k]
      rows[k] = { sample = names[i], label = labels[i], similarity = similarity, like = wanted[like[i]] }
    end
    for _, skipped in ipairs(data.skipped) do rows[#rows + 1] = { sample = skipped.name, note = skipped.cause } end

    local r = result.new(lab.table(lab.samples.columns{ "similarity", "like" }, rows))
    local first = rows[1].sample
    r:note(data.summary[1])
    r:say{
      text = ("most like %s: %s"):format(#wanted == 1 and wanted[1] or studies.plural(#wanted, "example"), first),
      detail = result.clauses(("similarity %.3f"):format(rows[1].similarity), screening.has_plain_features(data)
        and "plain features compare layout, not content: for photographs, add --features dino"),
    }
    for e = 1, data.set and math.min(#wanted, EXAMPLES) or 0 do
      local own, nearest = cosines:row(e):sort{ descending = true }
      local shown = { items = {}, names = {}, notes = {}, size = 96 }
      for k = 1, math.min(MATCHES, #names) do
        shown.items[k], shown.names[k], shown.notes[k] = { nearest[k] }, names[nearest[k]], ("%.3f"):format(own[k])
      end
      local example = examples.set and lab.plot.montage(examples:subset({ e }))
      r:show(example and lab.report.figure("Nearest", example, { captions = { wanted[e] } }))
      r:show(lab.report.gallery("Nearest", data, shown))
    end
    return r
  end,
}
