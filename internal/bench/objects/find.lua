-- Lists the objects and does nothing more, for compare.py.
local lab = require("lrrlab")

return lab.recipe{
  params = { { name = "objects", required = true, help = "as for any recipe" } },
  run = function(p) return lab.samples.read(p.input, { objects = p.objects }):results() end,
}
