//go:build !linux

package memory

import "math"

func ulimit() float64 { return math.Inf(1) }

// ExplainExhaustion does nothing here: only Linux enforces ulimit -v and -d.
func ExplainExhaustion(string) {}
