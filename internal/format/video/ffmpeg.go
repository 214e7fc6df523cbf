package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// ErrNoFFmpeg is the error of a video on a machine that cannot read any.
var ErrNoFFmpeg = errors.New("reading a video needs the program ffmpeg, which is not on the PATH: install it")

// used is the path of ffmpeg, once it has been started.
var used atomic.Pointer[string]

// Version returns the version of ffmpeg, or "" if this process has read no video.
func Version() (version string) {
	if program := used.Load(); program != nil {
		out, _ := exec.Command(*program, "-version").Output()
		_, _ = fmt.Sscanf(string(out), "ffmpeg version %s", &version) // It stays "" if ffmpeg does not say.
	}
	return version
}

// containers are the formats that ffmpeg may find in a file. Those that name
// other files or addresses, such as playlists, are left out.
const containers = "mov,matroska,avi,asf,flv,ogg,mxf,nut,dv,ivf,mpeg,mpegts,mpegvideo,m4v,h264,hevc,mjpeg,jpeg_pipe,mpjpeg,yuv4mpegpipe"

// asPAM encodes each decoded frame once, whatever its duration, as a PAM
// picture. ffmpeg takes the pixel format that loses least.
func (v *Video) asPAM() []string {
	return []string{
		"-map", "0:V:0", v.rateOption, "passthrough", "-enc_time_base:v:0", "1:1000000",
		"-filter:v:0", "format=gray|gray16be|rgb24|rgb48be", "-c:v:0", "pam",
	}
}

// process is a running ffmpeg.
type process struct {
	out  *bufio.Reader
	kill context.CancelFunc
	cmd  *exec.Cmd
	log  firstLine
}

// start runs ffmpeg on the video, with options for its input and for its output.
func (v *Video) start(ctx context.Context, input, output []string) (*process, error) {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return nil, ErrNoFFmpeg
	}
	used.Store(&program)
	// Each thread holds frames of its own. How damage is concealed depends on their number.
	threads := min(runtime.GOMAXPROCS(0), 4)
	if v.Damage != "" {
		threads = 1
	}
	p := &process{}
	ctx, p.kill = context.WithCancel(ctx)
	p.cmd = exec.CommandContext(ctx, program, slices.Concat(
		[]string{"-nostdin", "-loglevel", "error", "-filter_threads", "1", "-threads", strconv.Itoa(threads)},
		input, []string{"-protocol_whitelist", "file", "-format_whitelist", containers, "-i", "file:" + v.path},
		v.asPAM(), output, []string{"-threads", "1", "pipe:1"})...)
	p.cmd.Stderr = &p.log
	out, err := p.cmd.StdoutPipe()
	// Closing the pipe also ends an ffmpeg that a launcher has started.
	p.cmd.Cancel = func() error { return errors.Join(p.cmd.Process.Kill(), out.Close()) }
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		p.kill()
		return nil, fmt.Errorf("%w (%w)", ErrNoFFmpeg, err)
	}
	p.out = bufio.NewReader(out)
	return p, nil
}

// wait returns ffmpeg's first complaint, if any, once it has exited.
func (p *process) wait() (complaint string, err error) {
	err = p.cmd.Wait()
	p.kill()
	return strings.TrimSpace(logPrefix.ReplaceAllString(string(p.log.text), "")), err
}

// stop ends ffmpeg, and returns its first complaint.
func (p *process) stop() string {
	p.kill()
	complaint, _ := p.wait()
	return complaint
}

// logPrefix matches the component and address, or the file, that a message starts with.
var logPrefix = regexp.MustCompile(`^((\[[^]]*\] )+|file:.*: )`)

// firstLine keeps the start of what is written to it.
type firstLine struct {
	text []byte
	done bool
}

func (f *firstLine) Write(data []byte) (int, error) {
	if !f.done {
		line, _, ended := strings.Cut(string(data), "\n")
		f.text, f.done = append(f.text, line...), ended
	}
	return len(data), nil
}
