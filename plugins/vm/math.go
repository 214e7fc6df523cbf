package vm

import (
	"math"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Random returns the stream behind math.random, which math.randomseed restarts.
func (s *State) Random() *rand.Rand { return s.random }

// Reseed restarts math.random.
func (s *State) Reseed(seed uint64) { s.random = work.Rand(seed, "math.random", 0) }

func (s *State) openMath() {
	s.Reseed(s.options.Seed)
	modf := s.stock("math", "modf")
	library := s.library("math", functions{
		"random":     s.draw,
		"randomseed": func(L *lua.LState) int { s.Reseed(math.Float64bits(number(L, 1))); return 0 },
		"mod":        s.stock("math", "fmod"),
		"log10":      func(L *lua.LState) int { return push(L, logarithm(number(L, 1), 10)) },
		"log": func(L *lua.LState) int {
			if L.Get(2) == lua.LNil {
				return push(L, lua.LNumber(math.Log(number(L, 1))))
			}
			return push(L, logarithm(number(L, 1), number(L, 2)))
		},
		"modf": func(L *lua.LState) int {
			if x := number(L, 1); math.IsInf(x, 0) {
				return push(L, lua.LNumber(x), lua.LNumber(1/x))
			}
			return modf(L)
		},
	})
	library.RawSetString("huge", lua.LNumber(math.Inf(1)))
	library.ForEach(func(_, member lua.LValue) {
		if fn, ok := member.(*lua.LFunction); ok {
			fn.GFunction = withDecimalStrings(fn.GFunction)
		}
	})
}

// withDecimalStrings converts arguments such as "010", which gopher-lua reads in octal.
func withDecimalStrings(fn lua.LGFunction) lua.LGFunction {
	return func(L *lua.LState) int {
		for n := L.GetTop(); n > 0; n-- {
			if value, ok := toNumber(L.Get(n)); ok && L.Get(n).Type() == lua.LTString {
				L.Replace(n, lua.LNumber(value))
			}
		}
		return fn(L)
	}
}

// logarithm is exact at whole powers, since scripts take its floor.
func logarithm(x, base float64) lua.LNumber {
	estimate := math.Log(x) / math.Log(base)
	if whole := math.Round(estimate); math.Pow(base, whole) == x || base == 10 && math.Pow10(int(whole)) == x {
		return lua.LNumber(whole)
	}
	return lua.LNumber(estimate)
}

func (s *State) draw(L *lua.LState) int {
	switch L.GetTop() {
	case 0:
		return push(L, lua.LNumber(s.random.Float64()))
	case 1:
		L.Insert(lua.LNumber(1), 1)
	}
	least, most := integer(L, 1), integer(L, 2)
	if most < least || L.GetTop() > 2 {
		L.RaiseError("bad arguments to 'random' (interval is empty, or too many)")
	}
	return push(L, lua.LNumber(least+s.random.IntN(most-least+1)))
}
