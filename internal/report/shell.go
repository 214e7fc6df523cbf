package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shellLine quotes words for a POSIX shell. The line can be copied from a page:
// bytes that would not survive that are written as in $'\351'.
func shellLine(words []string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+=.,:/@", r)
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl):
			quoted[i] = "$'"
			for _, b := range []byte(word) {
				if b >= utf8.RuneSelf || isSpecial(rune(b)) {
					quoted[i] += fmt.Sprintf(`\%03o`, b)
				} else {
					quoted[i] += string(rune(b))
				}
			}
			quoted[i] += "'"
		case word == "" || word[0] == '=' || strings.ContainsFunc(word, isSpecial):
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		default:
			quoted[i] = word
		}
	}
	return strings.Join(quoted, " ")
}

// shellParts is shellLine, cut before each flag.
func shellParts(words []string) (parts []string) {
	start := 0
	for i := 1; i <= len(words); i++ {
		if i == len(words) || strings.HasPrefix(words[i], "--") {
			parts, start = append(parts, shellLine(words[start:i])), i
		}
	}
	return parts
}
