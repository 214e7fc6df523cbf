for _, s in ipairs({ "1e-4", "1E3", " 0x1F ", "010", "08", ".5", "5.", "-3e+2", "1e", "", "1 2", "1_000", "0b11", "\t7\r\n", "1e999" }) do
  print(tonumber(s), (pcall(function() return s + 0 end)) and s * 1)
end
print(tonumber("ff", 16), tonumber("777", 8), tonumber("z", 36), tonumber("2", 2), tonumber({}), tonumber("1.5", 10))
print(010, 0010, 0xA, 1e2, -"010", "010" ^ 1, "7" % 4, math.floor("010"), ("x"):rep("3"))
for i = "1", "02" do io.write(i, " ") end
print(1 / 3, 0.1 + 0.2, 1e15, 1e14, 123456789012345678, 2 ^ 53, 1e-5, 1e100, 1 / 0, -1 / 0, 100000)
print(1 / 3 .. "", 1e15 .. "|" .. 2, table.concat({ 0.1 + 0.2, 1e20 }, " "), tostring(1 / 7), #(1 / 3 .. ""))
io.write(2 / 3, "\n")
print(math.huge == 1 / 0, -math.huge, 7 % -3, -7 % 3, 5.5 % 2, math.fmod(-7, 3), 2 ^ -1, -2 ^ 2)
print(math.log10(1000) == 3, math.log10(1e-7) == -7, math.modf(-3.5), math.max(1, 5, 3), math.frexp(48))

math.randomseed(3)
local first = math.random(1000000)
math.randomseed(3)
print(first == math.random(1000000), math.random(4, 4), (pcall(math.random, 0)))

for _, case in ipairs({
  { "%5d|%-5d|%05d|%+d|%i", 1, 2, 3, 4, 5.9 }, { "%g %g %g %g %G", 1e5, 1e6, 1e-5, 2 / 3, 1e-20 },
  { "%.3f %8.2e %.0f %5.1f%% %#.3g", 2 / 3, 12345.678, 2.5, 99.95, 1 }, { "%x %X %o %04x %c", 255, 255, 8, 10, 65 },
  { "%5s|%-5s|%.2s|%s|%4s|", "a", "b", "xyz", 1 / 3, "é" }, { "%q", 'a"b\\c\nd\0e\r' },
  { "%f %5.1f %+g", 1 / 0, -1 / 0, 1 / 0 }, { "%d%%%s", "12", 3, "extra" },
}) do
  print(string.format(unpack(case)))
end
print((pcall(string.format, "%d")), (pcall(string.format, "%d", "x")), (pcall(string.format, "%v", 1)))
print(os.date("!%Y-%m-%d %H:%M:%S %a %b %j %x %%", 1e9), os.date("!*t", 1e9).yday)
print(os.time({ year = 2020, month = 3, day = 1 }) - os.time({ year = 2020, month = 2, day = 28 }))
local tenth, modular = 0.1, setmetatable({}, { __mod = function(_, b) return b end })
print(0.3 % tenth, 2 % tenth, "7" % "010", modular % 5, "x" % modular == modular, math.max("010", 9), math.modf(1 / 0))
print(os.date("!%U %W %u %e %y %c", 1e9), math.rad(180) == math.pi, math.deg(math.pi), math.mod(-7, 3), math.ldexp(3, "2"))
print(os.time({ year = "2020", month = "08", day = 9 }) - os.time({ year = 2020, month = 8, day = 8 }), (pcall(os.time, {})))
