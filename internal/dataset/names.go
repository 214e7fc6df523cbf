package dataset

import (
	"slices"
	"strings"
	"unicode"
)

// words splits a name such as "Class_ID" or "trueLabel2" into lower-case
// words, singular and without digits.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	parts := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range parts {
		if len(word) > 2 && !strings.HasSuffix(word, "ss") && word != "species" {
			parts[i] = strings.TrimSuffix(strings.Replace(word, "sses", "ss", 1), "s")
		}
	}
	return parts
}

// isOneOf tells whether a space-separated list has the word.
func isOneOf(word, list string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

// baseName returns a name's words without those that only qualify another, as
// in true_label or class_id. A numbered name is one of a series of features,
// such as class_3, and has none.
func baseName(name string) string {
	if strings.ContainsFunc(name, unicode.IsDigit) {
		return ""
	}
	parts := words(name)
	kept := slices.DeleteFunc(slices.Clone(parts), func(word string) bool {
		return isOneOf(word, "true ground is id idx index name no nr num number code train test all")
	})
	if len(kept) == 0 {
		kept = parts
	}
	return strings.Join(kept, "")
}

// isLabelName tells whether a column or variable is named as labels are.
func isLabelName(name string) bool {
	parts := words(name)
	return isOneOf(baseName(name), "label lbl class target truth groundtruth gnd gt cid category group cluster species person subject identity digit outlier anomaly motion") ||
		len(parts) > 1 && isOneOf(parts[len(parts)-1], "label class")
}

// isStrictLabelName accepts only the names that can mean nothing else.
func isStrictLabelName(name string) bool { return isOneOf(baseName(name), "label class target gnd") }

// isLabelVariable also accepts the short names of variables: y, and the s of Hopkins 155.
func isLabelVariable(name string) bool {
	return isLabelName(name) || isOneOf(baseName(name), "y s lab")
}

func isIDName(name string) bool {
	parts := words(name)
	return isOneOf(baseName(name), "id name sample file filename filepath path image imagepath imagefile img picture photo index idx no nr number row rowname key track point") ||
		len(parts) > 1 && parts[len(parts)-1] == "id" || strings.HasPrefix(name, "Unnamed: 0")
}

func isDataName(name string) bool {
	return isOneOf(strings.ToLower(name), "x data dat fea feat features images")
}

func distinct[T comparable](values []T) int {
	seen := make(map[T]struct{})
	for _, v := range values {
		seen[v] = struct{}{}
	}
	return len(seen)
}
