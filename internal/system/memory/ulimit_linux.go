package memory

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"regexp"

	"golang.org/x/sys/unix"
)

// ulimit returns what ulimit -v and -d leave to Go's heap. They also count
// what the process has only reserved, which is over a gigabyte under -v.
func ulimit() float64 {
	const growthStep = 64 << 20 // of the heap's reservation
	least := math.Inf(1)
	for i, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
			continue
		}
		var pages [2]float64
		var other int
		statm, _ := os.ReadFile("/proc/self/statm") // without it the pages stay 0
		_, _ = fmt.Sscan(string(statm), &pages[0], &other, &other, &other, &other, &pages[1])
		outsideHeap := max(0, pages[i]*float64(os.Getpagesize())-metric("/memory/classes/total:bytes"))
		least = min(least, max(growthStep/4, float64(limit.Cur)-outsideHeap-growthStep))
	}
	return least
}

// monitorVariable makes the program the monitor of its parent.
const monitorVariable = "_LRRLAB_MONITOR"

// ExplainExhaustion makes the program print a message, in place of Go's stack
// traces, if an allocation that no [Check] foresaw exceeds a ulimit. Go cannot
// recover from that, so a second process reads what the runtime prints. Only a
// main function calls it, first of all.
func ExplainExhaustion(message string) {
	if os.Getenv(monitorVariable) != "" {
		signal.Ignore(os.Interrupt, unix.SIGTERM) // it ends with its parent
		monitor(os.Stdin, os.Stderr, message)
		os.Exit(0)
	}
	if math.IsInf(ulimit(), 1) {
		return
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return
	}
	defer reader.Close()
	defer writer.Close()
	command := &exec.Cmd{Path: "/proc/self/exe", Args: os.Args[:1], Env: []string{monitorVariable + "=1", "GOMAXPROCS=1"}, Stdin: reader, Stderr: os.Stderr}
	// The program goes on printing to a copy of stderr, and only the runtime to the pipe.
	if copied, err := unix.FcntlInt(os.Stderr.Fd(), unix.F_DUPFD_CLOEXEC, 3); err == nil && command.Start() == nil {
		original, os.Stderr = os.Stderr, os.NewFile(uintptr(copied), os.Stderr.Name())
		_ = unix.Dup3(int(writer.Fd()), unix.Stderr, 0)
	}
}

// original keeps the collector from closing file descriptor 2.
var original *os.File //nolint:unused // only the collector reads it

// monitor copies a crash report, unless its first line says that memory ran out.
func monitor(report io.Reader, to io.Writer, message string) {
	lines := bufio.NewReader(report)
	first, _ := lines.ReadString('\n')
	if regexp.MustCompile(`out of memory|cannot allocate|pthread_create failed|failed to create new OS thread`).MatchString(first) {
		fmt.Fprintln(to, message)
		to = io.Discard
	}
	fmt.Fprint(to, first)
	_, _ = io.Copy(to, lines)
}
