-- Turns a folder into 20 × 20 grey features, as every recipe does first.
local lab = require("lrrlab")

local X = lab.features.extract(lab.images.load(arg[1]), "pixels", { size = 20 })
lab.matrix.write("X.npy", X)
