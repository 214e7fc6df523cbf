package picture

import (
	"strconv"
	"strings"
)

func isImageJ(description []byte) bool { return hasPrefix(description, "ImageJ=", "SCIFIO=") }

// imageJParts follows ImageJ's description, which has lines such as
// "channels=3". It also serves MetaMorph, whose stacks are stored alike. It
// returns broken, the error that ended the pages, if that still matters.
func (d *directory) imageJParts(planes []pageRef, broken error) ([]Part, error) {
	fields := map[string]string{}
	for line := range strings.Lines(string(d.description())) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		fields[key] = value
	}
	count := func(key string) int {
		n, _ := strconv.ParseInt(fields[key], 10, 32)
		return max(int(n), 1)
	}
	declared := max(count("images"), d.count(tagMetaMorphPlanes))
	channels, depth, frames := axis{'C', count("channels")}, axis{'Z', count("slices")}, axis{'T', count("frames")}
	if len(planes) == 1 && declared > 1 {
		if planes = d.contiguousPages(declared); len(planes) > 1 {
			broken = nil
		} else if broken == nil && !d.has(tagMetaMorphPlanes) {
			return []Part{{planes: planes}}, nil // A page that was saved from a stack keeps the stack's description.
		}
	}
	// Some writers count the samples of a page as channels.
	if d.integer(tagSamples, 1) == channels.size && len(planes) < product([]axis{channels, depth, frames}) {
		declared, channels.size = min(declared, product([]axis{depth, frames})), 1
	}
	axes := inOrder(fields["order"], frames, depth, channels)
	if total := max(declared, len(planes)); product(axes) != total {
		axes = []axis{{'T', ceilDiv(total, channels.size)}, channels}
	}
	return joinChannels(axes, planes), broken
}
