// Package video reads the frames of a video file through the program ffmpeg.
//
// A frame is what decoding the file from its start gives. Open does that once,
// to number the frames. A decoder that seeks is checked against that pass.
package video

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
	"time"
)

// Video is the index of a file's frames. Several goroutines may read it at once.
type Video struct {
	// Width and Height are the size of every frame, once it is upright.
	Width, Height int
	// Damage is ffmpeg's first complaint about a file that it could read in part.
	Damage string

	path string
	// rateOption is -fps_mode, which before ffmpeg 5.1 was -vsync.
	rateOption string
	times      []time.Duration
	checksums  []uint32
	// keyTimes are those of the frames at which decoding can start.
	keyTimes []time.Duration
	// lead is how long before its frame a seek aims. It grows if seeks miss.
	lead atomic.Int64
}

// ErrTooLong is the error of a video with more frames than were allowed.
var ErrTooLong = errors.New("the video has too many frames")

// Open decodes a file's first video stream to list its frames.
func Open(ctx context.Context, path string, maxFrames int) (*Video, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	v, err := open(ctx, &Video{path: path, rateOption: "-fps_mode"}, maxFrames)
	if err != nil && strings.Contains(err.Error(), "Unrecognized option 'fps_mode'") {
		return open(ctx, &Video{path: path, rateOption: "-vsync"}, maxFrames)
	}
	return v, err
}

func open(ctx context.Context, v *Video, maxFrames int) (*Video, error) {
	// The second stream is the first one undecoded, which tells its key frames.
	p, err := v.start(ctx, nil, []string{"-map", "0:V:0", "-c:v:1", "copy", "-max_interleave_delta", "1", "-f", "framecrc"})
	if err != nil {
		return nil, err
	}
	if err := v.readIndex(p.out, maxFrames); err != nil {
		p.stop()
		return nil, err
	}
	complaint, err := p.wait()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case strings.Contains(complaint, "not on whitelist"):
		return nil, errors.New("its content is not a video in a supported container, such as MP4, Matroska or AVI")
	case strings.Contains(complaint, "matches no streams"):
		return nil, errors.New("it has no video stream")
	case err != nil && !p.cmd.ProcessState.Exited():
		return nil, fmt.Errorf("%w (%w)", ErrStopped, err)
	case err != nil || v.Len() == 0:
		return nil, fmt.Errorf("ffmpeg cannot read it: %s", cmp.Or(complaint, "it has no frames"))
	}
	v.Damage = complaint
	return v, nil
}

// readIndex parses the output of ffmpeg's framecrc format.
func (v *Video) readIndex(r io.Reader, maxFrames int) error {
	var tick [2]float64 // the unit of each stream's times, in nanoseconds
	lines := bufio.NewScanner(r)
	scan := func(format string, values ...any) bool {
		_, err := fmt.Sscanf(lines.Text(), format, values...)
		return err == nil
	}
	for lines.Scan() {
		var stream, a, b, skip int64
		var checksum uint32
		switch {
		case scan("0, %d, %d, %d, %d, %v", &skip, &a, &skip, &skip, &checksum):
			v.times, v.checksums = append(v.times, time.Duration(float64(a)*tick[0])), append(v.checksums, checksum)
		case scan("1, %d, %d,", &a, &b):
			// Flags are printed unless the packet is just a key frame. AVI has only the first of the two times.
			if !strings.Contains(lines.Text(), "F=") {
				v.keyTimes = append(v.keyTimes, time.Duration(float64(max(a, b))*tick[1]))
			}
		case scan("#tb %d: %d/%d", &stream, &a, &b):
			tick[stream] = float64(time.Second) * float64(a) / float64(b)
		case scan("#dimensions 0: %dx%d", &v.Width, &v.Height):
		}
		if v.Len() > maxFrames {
			return ErrTooLong
		}
	}
	slices.Sort(v.keyTimes)
	return lines.Err()
}

// Len counts the frames.
func (v *Video) Len() int { return len(v.times) }

// Time returns how long after the first frame another is shown.
func (v *Video) Time(frame int) time.Duration { return v.times[frame] - v.times[0] }

// seek is how a new decoder reaches a frame.
type seek struct {
	// first is the frame that decoding starts at. If it is 0, there is no seek.
	first int
	// ffmpeg seeks to the key frame before aim, and drops the frames before cut.
	aim, cut time.Duration
}

func (v *Video) seekTo(frame int) seek {
	cut := (v.times[max(frame, 1)-1] + v.times[frame]) / 2
	aim := cut - time.Duration(v.lead.Load())
	keys, _ := slices.BinarySearch(v.keyTimes, aim)
	if keys < 2 || aim <= 0 {
		return seek{}
	}
	return seek{sort.Search(frame, func(i int) bool { return v.times[i] >= v.keyTimes[keys-1] }), aim, cut}
}

// missed makes later seeks aim earlier, and in the end not seek at all.
// Containers without an index, such as MPEG-TS, seek inexactly.
func (v *Video) missed(s seek) { v.lead.Store(int64(4*(s.cut-s.aim) + time.Second)) }
