package video

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

const width, height = 64, 32

// numbered makes a video whose frames show their numbers, as eight bars over a black half.
func numbered(t *testing.T, name string, frames int, options string) string {
	t.Helper()
	raw := make([]byte, frames*width*height)
	for i := range raw {
		if frame, x, y := i/(width*height), i%width, i/width%height; y < height/2 && frame>>(x/8)&1 == 1 {
			raw[i] = 255
		}
	}
	path := filepath.Join(t.TempDir(), name)
	testenv.FFmpeg(t, raw, append(strings.Fields("-f rawvideo -pixel_format gray -video_size 64x32 -i pipe:0 "+options), "file:"+path)...)
	return path
}

func number(f Frame) (n int) {
	for bit := range 8 {
		n |= int(f.Pix[(8*f.Width+8*bit+4)*f.Channels]>>7) << bit
	}
	return n
}

func mustOpen(t *testing.T, path string) *Video {
	t.Helper()
	v, err := Open(t.Context(), path, 1000)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(closeDecoders)
	return v
}

func closeDecoders() {
	pool.Lock()
	defer pool.Unlock()
	for len(pool.decoders) > 0 {
		pool.decoders[0].closeIfIdle()
	}
}

func checkFrame(t *testing.T, v *Video, i int) {
	t.Helper()
	if f, err := v.Frame(t.Context(), i); err != nil {
		t.Errorf("frame %d: %v", i, err)
	} else if number(f) != i {
		t.Errorf("frame %d shows %d", i, number(f))
	}
}

func TestEveryOrderGivesTheSameFrames(t *testing.T) {
	const h264 = "-c:v libx264 -pix_fmt yuv420p -g 20 "
	asTimed := mustOpen(t, numbered(t, "a.avi", 1, "")).rateOption + " passthrough"
	for _, c := range []struct {
		name, options string
		seeks         bool
	}{
		{"b-frames.mp4", h264, true},
		{"open-groups.ts", h264 + "-x264-params open-gop=1", true},
		{"variable-rate.mkv", h264 + "-vf setpts=N*N " + asTimed, true},
		{"equal-times.mkv", "-c:v ffv1 -g 1 -vf setpts=floor(N/3) " + asTimed, false},
		{"old.avi", "-c:v mpeg4 -bf 2 -g 20", true},
		{"no-times.h264", h264, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := mustOpen(t, numbered(t, c.name, 250, c.options))
			if v.Len() != 250 || v.Damage != "" {
				t.Fatalf("%d frames, with damage %q", v.Len(), v.Damage)
			}
			work.For(v.Len(), func(i int) { checkFrame(t, v, i) })
			for _, i := range []int{247, 160, 159, 41, 0} {
				checkFrame(t, v, i)
				checkFrame(t, v, i+1)
			}
			if first := v.seekTo(247).first; c.seeks && first < 150 {
				t.Errorf("frame 247 is decoded from frame %d on", first)
			}
		})
	}
}

// countStarts puts a launcher on the path, and returns how often it has run.
func countStarts(t *testing.T) func() int {
	if runtime.GOOS == "windows" {
		t.Skip("the launcher is a shell script")
	}
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho >> %q\n%q \"$@\"\n", filepath.Join(dir, "starts"), testenv.Program(t, "ffmpeg"))
	if err := os.WriteFile(filepath.Join(dir, "ffmpeg"), []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	return func() int {
		starts, _ := os.ReadFile(filepath.Join(dir, "starts"))
		return len(starts)
	}
}

func TestReadersKeepTheirDecoders(t *testing.T) {
	v := mustOpen(t, numbered(t, "a.mp4", 240, "-c:v libx264"))
	starts := countStarts(t)
	for i := 0; i < 120; i += 3 {
		checkFrame(t, v, 120+i)
		checkFrame(t, v, i)
	}
	if starts() != 2 {
		t.Errorf("two readers started ffmpeg %d times", starts())
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for i := 10; i > 4; i-- {
		checkFrame(t, v, i)
	}
	if len(pool.decoders) > 4 {
		t.Errorf("%d decoders are open for one thread", len(pool.decoders))
	}
}

func TestCancellingStopsFFmpeg(t *testing.T) {
	v := mustOpen(t, numbered(t, "a.mp4", 200, "-c:v libx264"))
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := v.Frame(ctx, 0); err != nil {
		t.Fatal(err)
	}
	cancel()
	if _, err := pool.decoders[0].process.wait(); err == nil {
		t.Error("ffmpeg ran to its end")
	}
	if _, err := v.Frame(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a frame after cancelling: %v", err)
	}
	if _, err := Open(ctx, v.path, 1000); !errors.Is(err, context.Canceled) {
		t.Errorf("opening after cancelling: %v", err)
	}
	checkFrame(t, v, 150)
}

func TestDeepGrayIsExact(t *testing.T) {
	raw, path := make([]byte, 2*width*height), filepath.Join(t.TempDir(), "deep.mkv")
	for i := range width * height {
		binary.BigEndian.PutUint16(raw[2*i:], uint16(31*i))
	}
	testenv.FFmpeg(t, raw, "-f", "rawvideo", "-pixel_format", "gray16be", "-video_size", "64x32", "-i", "pipe:0", "-c:v", "ffv1", path)
	if f, err := mustOpen(t, path).Frame(t.Context(), 0); err != nil || f.Channels != 1 || f.White != 0xffff || !bytes.Equal(f.Pix, raw) {
		t.Errorf("%d channels up to %d, or other values: %v", f.Channels, f.White, err)
	}
}

func TestRotationTagIsApplied(t *testing.T) {
	path := numbered(t, "phone.mp4", 2, "-c:v libx264 -pix_fmt yuv420p")
	data, _ := os.ReadFile(path)
	// The matrix of the track header, as a phone that is held upright writes it: a quarter turn clockwise.
	matrix := bytes.Index(data, []byte("tkhd")) + 44
	_, _ = binary.Encode(data[matrix:], binary.BigEndian, []int32{0, 1 << 16, 0, -1 << 16, 0})
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := mustOpen(t, path).Frame(t.Context(), 1)
	if err != nil || f.Width != height || f.Height != width {
		t.Fatalf("%d × %d: %v", f.Width, f.Height, err)
	}
	if topRight := f.Pix[3*(4*f.Width+24)]; topRight < 200 {
		t.Errorf("the bar from the top left is not at the top right, which is %d", topRight)
	}
}

func TestNamesAreOnlyNames(t *testing.T) {
	data, _ := os.ReadFile(numbered(t, "a.mp4", 3, "-c:v libx264"))
	t.Chdir(t.TempDir())
	for _, name := range []string{"-i.mp4", "pipe:0", "concat:a.mp4|b.mp4", "%03d 'é' $x.mp4"} {
		if os.WriteFile(name, data, 0o666) == nil { // Windows has no such names.
			checkFrame(t, mustOpen(t, name), 2)
		}
	}
}

func TestRefusals(t *testing.T) {
	good := numbered(t, "good.ts", 30, "-c:v libx264")
	whole, _ := os.ReadFile(numbered(t, "a.mp4", 30, "-c:v libx264"))
	noise := make([]byte, 5000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	sound := filepath.Join(t.TempDir(), "sound.mp4")
	testenv.FFmpeg(t, nil, "-f", "lavfi", "-i", "sine=d=0.1", sound)
	silentFilm, _ := os.ReadFile(sound)
	for _, c := range []struct{ content, cause string }{
		{"ffconcat version 1.0\nfile good.ts\n", "not a video in a supported container"},
		{"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\ngood.ts\n#EXT-X-ENDLIST\n", ""},
		{string(whole[:len(whole)/3]), "ffmpeg cannot read it: moov atom not found"},
		{string(noise), "ffmpeg cannot read it"},
		{string(silentFilm), "no video stream"},
	} {
		path := filepath.Join(filepath.Dir(good), "bad.mp4")
		if err := os.WriteFile(path, []byte(c.content), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(t.Context(), path, 1000); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.20q gave %v, want %q", c.content, err, c.cause)
		}
	}
	if _, err := Open(t.Context(), good, 29); !errors.Is(err, ErrTooLong) {
		t.Errorf("30 frames of 29: %v", err)
	}
	v := mustOpen(t, good)
	_ = os.Remove(good)
	if _, err := v.Frame(t.Context(), 3); !errors.Is(err, ErrStopped) {
		t.Errorf("a file that is gone: %v", err)
	}
}
