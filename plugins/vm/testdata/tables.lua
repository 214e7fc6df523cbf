local long = {}
for i = 1, 30000 do long[i] = i end
print(#table.concat(long, ","), select("#", unpack(long, 1, 7000)))
local built = assert(loadstring("return {" .. table.concat(long, ",") .. ", last = true}"))()
print(#built, built[25551], built[30000], built.last)
local function two() return "a", "b" end
local fifty = assert(loadstring("local two = ...; return {" .. ("0,"):rep(50) .. "key = 1, two()}"))(two)
print(#fifty, fifty[1], fifty[51], #{ 1, key = two() }, #{ two(), two() })
for i = 1, 400 do long[i] = "f" .. i .. " = " .. i + 0.5 end
print(assert(loadstring("local t = {" .. table.concat(long, ",", 1, 400) .. "}; function t:m() return self.f399 end; return t:m()"))())

local sparse = { [20240131] = "a date" }
sparse[2 ^ 40] = "far"
print(sparse[20240131], #sparse, table.maxn(sparse), unpack(sparse, 20240131, 20240131))

local stack = { 3, 1, 2, 9 }
stack[#stack] = nil
table.sort(stack)
print(table.remove(stack), #stack, table.remove({}), table.concat(stack, " "))
table.insert(stack, 1, 5)
table.sort(stack, function(a, b) return a > b end)
print(unpack(stack))
table.sort(stack, nil)
print(table.remove(stack, 1), table.remove(stack, 7))

local mixed, seen = { 1, 2, 3, x = 1, y = 2 }, 0
for key in pairs(mixed) do
  mixed[key] = nil
  seen = seen + 1 + 0 * #mixed
end
print(seen, next(mixed))
for key in next, { "only" } do print(key) end
print(rawset({}, 1, "back")[1], #setmetatable({ 1 }, { __len = function() return 9 end }))
print(table.foreachi({ "p", "q" }, function(i, v) if i == 2 then return v end end))

-- A traversal that deletes goes on in place, whatever other traversals do meanwhile.
local large, visits = { 0, 0 }, 0
for i = 1, 1200 do large["k" .. i] = i end
for key, value in pairs(large) do
  if value < 600 or value % 100 > 0 then large[key] = nil end
  for _ in pairs(large) do end
  visits = visits + 1
end
print(visits)

local left = { a = true, b = true, c = true, d = true, e = true }
local function orders()
  local count = next(left) and 0 or 1
  for key in pairs(left) do
    left[key] = nil
    count = count + orders()
    left[key] = true
  end
  return count
end
print(orders())
