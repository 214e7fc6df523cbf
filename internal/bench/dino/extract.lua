local lab = require("lrrlab")

return lab.recipe{
  summary = "write the pictures' features to X.npy",
  input = "a folder of pictures",
  params = { { name = "features", default = "dino", help = "the feature chain" } },
  run = function(p) lab.matrix.write("X.npy", (lab.features.extract(lab.images.load(p.input), p.features))) end,
}
