package memory

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestCheckHonoursTheLimit(t *testing.T) {
	if err := Check(100<<20, "a job", "shrink it"); err != nil {
		t.Fatal(err)
	}
	if Check(1e30, "a job", "shrink it") == nil {
		t.Error("no machine has 1e30 bytes")
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(64 << 20))
	err := Check(100<<20, "a job", "shrink it")
	if err == nil || !strings.HasPrefix(err.Error(), "a job needs about 100 MiB") || !strings.HasSuffix(err.Error(), ": shrink it") {
		t.Errorf("got %v", err)
	}
}
