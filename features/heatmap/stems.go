package heatmap

import (
	"fmt"
	"path"
	"strings"
	"unicode"
)

// stem drops a name's extension and keeps its page and object: "a.tif#3@2" gives "a#3@2".
func stem(name string) string {
	extension, numbers := path.Ext(name), ""
	if at := strings.IndexAny(extension, "#@"); at >= 0 {
		extension, numbers = extension[:at], extension[at:]
	}
	if !strings.ContainsFunc(extension, unicode.IsLetter) || extension == path.Base(name) {
		return name
	}
	return strings.TrimSuffix(name, extension+numbers) + numbers
}

// Stems returns a relative path for the files made from each picture: its name
// without the extension. Pictures that would then clash, even by letter case,
// keep theirs: a.jpg and a.png give "a.jpg" and "a.png".
func Stems(names []string) []string {
	stems, uses := make([]string, len(names)), map[string]int{}
	for i, name := range names {
		// A list of pictures may name a drive, the root or a parent folder.
		stems[i] = path.Clean("/" + strings.NewReplacer(":", "", `\`, "/").Replace(name))[1:]
		uses[strings.ToLower(stem(stems[i]))]++
	}
	taken := map[string]bool{}
	for i, base := range stems {
		if uses[strings.ToLower(stem(base))] == 1 {
			base = stem(base)
		}
		stems[i] = base
		for n := 2; taken[strings.ToLower(stems[i])]; n++ {
			stems[i] = fmt.Sprintf("%s-%d", base, n)
		}
		taken[strings.ToLower(stems[i])] = true
	}
	return stems
}
