--- Writes pictures out of line, to measure the filter align: lrrlab run move.lua IN --by 5 --out moved
local lab = require("lrrlab")

return lab.recipe{
  summary = "shift, scale and turn pictures at random",
  input = "pictures",
  params = { { name = "by", type = "number", default = 5, min = 0, help = "the most percent, and degrees" } },
  run = function(p)
    local set = lab.images.load(p.input)
    local stems = lab.maps.stems(set.names)
    local function draw() return p.by * (2 * math.random() - 1) end
    for i = 1, #set do
      local image = set:image(i)
      -- The middle 85% of the picture leaves room to move.
      local turn, zoom = math.rad(draw()), 0.85 * (1 + draw() / 100)
      local cos, sin, x, y = zoom * math.cos(turn), zoom * math.sin(turn), (image.width + 1) / 2, (image.height + 1) / 2
      lab.images.write(stems[i] .. ".png", image:warp(lab.matrix.new{
        { cos, -sin, x - cos * x + sin * y + image.width * draw() / 100 },
        { sin, cos, y - sin * x - cos * y + image.height * draw() / 100 },
      }))
    end
    return { summary = { ("moved %d pictures"):format(#set) } }
  end,
}
