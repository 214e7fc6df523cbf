local lab = require("lrrlab")
local input = require("lib.input")
local result = require("lib.result")
local studies = require("lib.studies")

return lab.recipe{
  summary = "write the features of pictures, for other programs and for --features",
  help = [[
embeddings.npz has X, with a row of float32 for each readable picture, and its
names and labels. For photographs, add --features dino. A step that learns,
such as pca, does so from 1000 pictures, which are the same in every shard.]],
  input = "a folder, pattern or CSV list of pictures, or a video",
  params = {
    { name = "features", help = "steps from picture to column, such as dino; by default pixels" },
    input.params[2], input.params[3], input.labels_param, input.strict_param, input.object_params,
  },

  run = function(p)
    local options, chain = input.options(p)
    if options.embeddings or lab.dataset.is_matrix(p.input) then
      lab.refuse("embed takes pictures: a matrix holds its features already")
    end
    options.channel = p.channel
    return lab.samples.read(p.input, options):embed(chain, { size = p.size })
  end,

  -- For shards, this runs once: in lrrlab merge.
  summarize = function(rows)
    local r, n, length = result.new(rows), lab.samples.write_embeddings("embeddings.npz", rows)
    r:say{
      text = ("%s × %d features in embeddings.npz"):format(studies.plural(n, "sample"), length),
      detail = n < #rows and #rows - n .. " unreadable or empty left out" or nil,
      metrics = { samples = n, features = length },
    }
    return r
  end,
}
