package vm

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func compareLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines := strings.Split(got, "\n")
	for i, line := range strings.Split(want, "\n") {
		if i >= len(gotLines) || gotLines[i] != line {
			t.Fatalf("line %d is %q, want %q", i+1, gotLines[min(i, len(gotLines)-1)], line)
		}
	}
}

func runPeer(t *testing.T, source string) string {
	t.Helper()
	command := exec.Command(testenv.Program(t, "lua5.1"), "-")
	command.Stdin = strings.NewReader(source)
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, printed[max(0, len(printed)-300):])
	}
	return string(printed)
}

// Each testdata/*.txt is what lua5.1 prints for the program beside it.
func TestProgramsPrintWhatLua51Does(t *testing.T) {
	programs, _ := filepath.Glob("testdata/*.lua")
	if len(programs) == 0 {
		t.Fatal("no programs")
	}
	for _, program := range programs {
		source, want := readFile(t, program), readFile(t, strings.TrimSuffix(program, "lua")+"txt")
		t.Run(program, func(t *testing.T) { compareLines(t, mustRun(t, Options{}, source), want) })
		t.Run(program+"/peer", func(t *testing.T) { compareLines(t, runPeer(t, source), want) })
	}
}

// generator writes random programs that mix every kind of variable, expression
// and loop, and that cannot fail.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// expand fills in a template: V a variable, E an expression and B a block.
func (g generator) expand(template string, depth int) string {
	var out strings.Builder
	for _, letter := range template {
		switch {
		case letter == 'V':
			out.WriteString(g.pick("p", "q", "x", "y", "up", "g", "t.f", "t[1]"))
		case letter == 'E' && depth <= 0:
			out.WriteString(g.expand(g.pick("V", "V", "V", "nil", "false", "true", "1", "2.5", "'s'", "...", "(...)"), 0))
		case letter == 'E':
			out.WriteString(g.expand(g.pick("V", "E and E", "E or E", "(E or E)", "(E and E)", "not E", "(E == E)", "(E ~= E)",
				"(n(E) < n(E))", "(n(E) >= 2)", "((n(E) + n(E) * 2) % 7)", "(-n(E) - 1)", "id(E, E)", "(id(E))", "id()", "t:m(E)",
				"({E, k = E, E})[2]", "select('#', E, E)", "(#(n(E) .. 'x' .. n(E)))", "(function(...) return E, E end)(E)"), depth-1))
		case letter == 'B' && depth > 0:
			for range 1 + g.IntN(3) {
				out.WriteString(g.expand(g.pick("V = E", "V = E", "x, V = V, x", "y, p, t.f = E, E", "up, g = E, E, E", "t[1], q, x = E, E, E",
					"local x = E", "local y, q = E", "local p, x = E, E", "if E then B else B end", "if E then B elseif E then B end",
					"do B end", "for i = 1, 2 do local x = i; B if E then break end end", "for _, y in ipairs({1, 2}) do B end",
					"repeat local q = E; B until q == q", "while E do B break end", "pcall(function(...) B error('e') end, E)",
					"kept[#kept + 1] = function(...) V = E; return x, y, q end", "print(p, q, x, y, up, g, t.f, t[1])"), depth-1) + ";\n")
			}
		case letter != 'B':
			out.WriteRune(letter)
		}
	}
	return out.String()
}

func TestRandomProgramsAgreeWithLua51(t *testing.T) {
	count := 150
	if testenv.IsFull() {
		count = 3000
	}
	var source strings.Builder
	source.WriteString(`function id(...) return ... end
function n(v) return type(v) == "number" and v or 3 end
`)
	for seed := range count {
		g := generator{rand.New(rand.NewPCG(uint64(seed), 0))}
		fmt.Fprintf(&source, `do local up, kept, t = 1, {}, { m = function(_, v) return v end }
local function case(p, q, ...) local x, y = 5, 6; %s return p, q, x, y, up, g, t.f, t[1] end
print(%d, case(7, 8, 9, 10)); for _, f in ipairs(kept) do print(f()) end end
`, g.expand("B B", 4), seed)
	}
	compareLines(t, mustRun(t, Options{}, source.String()), runPeer(t, source.String()))
}

func TestRandomPatternsAgreeWithLua51(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 0))}
	var source strings.Builder
	for range 2000 {
		pattern, subject := g.pick("", "", "^"), ""
		for i := range 1 + g.IntN(4) {
			item := g.pick("a", "b", ".", "%d", "%A", "[ab]", "[^a%s]", "[0-9(]", "%(", "[%w-_]", "[]a-]", "[^]%]]", "$", "%p") + g.pick("", "", "*", "+", "-", "?")
			pattern += g.pick(item, item, item, "("+item+")", "()", "%b()", "%f[%w]", "(("+item+")b?)", []string{"(.)%1", item}[min(i, 1)])
		}
		for range g.IntN(9) {
			subject += g.pick("a", "a", "b", "1", " ", "(", ")", "-", "]")
		}
		fmt.Fprintf(&source, "s, p = %q, %q; print(s, p, s:find(p, %d)); print(s:gsub(p, '<%%1>')); for m in s:gmatch(p) do print(m) end\n",
			subject, pattern+g.pick("", "", "$"), g.IntN(7)-2)
	}
	compareLines(t, mustRun(t, Options{}, source.String()), runPeer(t, source.String()))
}

func TestRandomFormatsAgreeWithLua51(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(2, 0))}
	var source strings.Builder
	for range 1000 {
		verb := g.pick("d", "i", "e", "f", "g", "G", "s", "x")
		value := g.pick("0", "1", "7.5", "123456789", "1/3", "1e-7", "'12'")
		if verb != "x" && value != "0" {
			value = g.pick("", "-") + value
		}
		fmt.Fprintf(&source, "print(('<%%%s%s%s%s>%%%%'):format(%s))\n", g.pick("", "-", "0"), g.pick("", "4", "12"), g.pick("", ".1", ".10"), verb, value)
	}
	compareLines(t, mustRun(t, Options{}, source.String()), runPeer(t, source.String()))
}
