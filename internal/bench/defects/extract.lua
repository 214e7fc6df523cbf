--- Writes the features of each picture's 28 × 28 patches, for the nearest-patch method of compare.py.
local lab = require("lrrlab")

return lab.recipe{
  input = "a CSV list of pictures",
  params = { { name = "features", help = "what describes the patches" } },
  run = function(p)
    local set = lab.images.load(p.input)
    for row = 1, #set do
      local picture = assert(lab.maps.read(set, row, { patches = 784 }))
      lab.matrix.write(row .. ".npy", (lab.features.grid(picture, p.features, { across = 28, down = 28 })))
    end
  end,
}
