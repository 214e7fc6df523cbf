package vm

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// expand replaces each "%" of a template, and a part of what follows, by the
// value that convert returns. Convert is given the non-empty rest of the template.
func expand(template string, convert func(rest string) (value, unread string)) string {
	var out []byte
	for {
		plain, rest, _ := strings.Cut(template, "%")
		if rest == "" {
			return string(out) + template
		}
		value, unread := convert(rest)
		out, template = append(append(out, plain...), value...), unread
	}
}

// format is string.format. It hands Go's fmt only what that writes as C does.
func format(L *lua.LState) int {
	n := 1
	return push(L, lua.LString(expand(text(L, 1), func(rest string) (string, string) {
		if rest[0] == '%' {
			return "%", rest[1:]
		}
		afterFlags := strings.TrimLeft(rest, "-+ #0")
		verb := strings.TrimLeft(afterFlags, ".0123456789")
		width, precision, dotted := strings.Cut(strings.TrimSuffix(afterFlags, verb), ".")
		if verb == "" || len(width) > 2 || len(precision) > 2 || strings.Contains(precision, ".") {
			L.RaiseError("invalid format (no conversion, or width or precision too long)")
		}
		d := directive{flags: strings.TrimSuffix(rest, afterFlags), width: width, verb: verb[:1]}
		if dotted {
			d.precision = "." + precision
		}
		n++
		L.CheckAny(n)
		return d.apply(L, n), verb[1:]
	})))
}

// A directive is one "%-8.3f" of a format. Its precision includes the dot.
type directive struct{ flags, width, precision, verb string }

var quoted = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

func (d directive) apply(L *lua.LState, n int) string {
	prefix := "%" + d.flags + d.width
	switch d.verb {
	case "d", "i", "u":
		if value := number(L, n); math.Abs(value) < math.MaxInt64 {
			return fmt.Sprintf(prefix+d.precision+"d", int64(value))
		}
		return directive{d.flags, d.width, ".0", "f"}.apply(L, n)
	case "o", "x", "X":
		return fmt.Sprintf(prefix+d.precision+d.verb, uint64(int64(number(L, n))))
	case "e", "E", "f", "g", "G":
		value := number(L, n)
		if value > math.MaxFloat64 && strings.Contains(d.flags, "+") {
			return d.pad("+inf")
		} else if !(math.Abs(value) <= math.MaxFloat64) {
			return d.pad(formatNumber(value))
		}
		return fmt.Sprintf(prefix+cmp.Or(d.precision, ".6")+d.verb, value)
	case "c":
		return d.pad(string([]byte{byte(integer(L, n))}))
	case "q":
		return `"` + quoted.Replace(text(L, n)) + `"`
	case "s":
		s := tostring(L, L.Get(n))
		if d.precision != "" {
			most, _ := strconv.Atoi(d.precision[1:])
			s = s[:min(most, len(s))]
		}
		return d.pad(s)
	}
	L.RaiseError("invalid option '%%%s' to 'format'", d.verb)
	return ""
}

// pad counts bytes, as C does.
func (d directive) pad(s string) string {
	width, _ := strconv.Atoi(d.width)
	padding := strings.Repeat(" ", max(0, width-len(s)))
	if strings.Contains(d.flags, "-") {
		return s + padding
	}
	return padding + s
}
