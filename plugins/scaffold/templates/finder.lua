-- Try it: lrrlab run outliers <pictures> --objects NAME
local lab = require("lrrlab")

return lab.finder{
  name = "NAME",
  summary = "the cells of an even grid, such as the wells of a plate",
  params = {
    { name = "across", type = "integer", default = 3, min = 1, help = "cells in a row" },
    { name = "down", type = "integer", default = 2, min = 1, help = "cells in a column" },
  },
  -- Return a box for each object, in pixels from 0.
  find = function(image, p)
    local boxes, width, height = {}, image.width / p.across, image.height / p.down
    for row = 0, p.down - 1 do
      for column = 0, p.across - 1 do
        boxes[#boxes + 1] = { left = column * width, top = row * height, width = width, height = height }
      end
    end
    return boxes
  end,
}
