package bind

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/param"
)

// Shard is part Index of Count parts of a job, counting from 1. The zero Shard
// is the whole job.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads a shard written as i/N.
func ParseShard(text string) (Shard, error) {
	var s Shard
	if _, err := fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count); err != nil || s.String() != text || s.Index < 1 || s.Index > s.Count {
		return Shard{}, param.Usagef("shard must be i/N with i from 1 to N, such as 2/8, not %q", text)
	}
	return s, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Whole tells whether the job is not sharded.
func (s Shard) Whole() bool { return s == Shard{} }

// Range returns the shard's part of [0, n). The parts follow one another, so
// joining their results in order gives the order of the whole.
func (s Shard) Range(n int) (from, to int) {
	if s.Whole() {
		return 0, n
	}
	return n * (s.Index - 1) / s.Count, n * s.Index / s.Count
}

// shardItems is lab.shard.
func shardItems(c *call) (lua.LValue, error) {
	var n int
	if c.arg(1).Type() == lua.LTTable {
		names := c.arg(1).texts()
		n = len(names)
		c.host.noteListing("the list given to lab.shard", n, func(i int) string { return names[i] })
	} else {
		n = c.arg(1).integer()
	}
	items := c.NewTable()
	for i, to := c.host.shardOf(n); i < to; i++ {
		items.Append(lua.LNumber(i + 1))
	}
	return items, nil
}
