-- Try it: lrrlab run outliers <pictures> --features "NAME | pixels"
local lab = require("lrrlab")

return lab.filter{
  name = "NAME",
  summary = "flat-field correction: divides each picture by the set's mean picture",
  params = {
    { name = "size", type = "integer", default = 64, min = 1, help = "side to which the picture is resized" },
  },
  size = "size", -- lets large pictures decode faster
  -- Optional. What it returns is passed to apply, and saved in a model.
  learn = function(images, p)
    local sum = 0
    for _, image in ipairs(images) do sum = sum + image:resize(p.size):gray() end
    return { mean = sum / #images }
  end,
  apply = function(image, p, learned)
    return image:resize(p.size):gray() / learned.mean:maximum(1e-6)
  end,
}
