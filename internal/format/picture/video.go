package picture

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/lrrlab/lrrlab/internal/format/video"
)

// videoFormat also matches files that hold only sound.
var videoFormat = format{
	"video", "mp4 m4v mov 3gp mkv webm avi wmv asf flv ogv mxf nut dv ivf mpg mpeg vob ts mts m2ts m1v m2v 264 265 h264 h265 hevc mjpg mjpeg y4m",
	either(hasAt(4, "ftyp"), hasAt(8, "AVI "), startsWith("\x1a\x45\xdf\xa3", "\x00\x00\x01\xb3", "\x00\x00\x01\xba", "FLV\x01", "YUV4MPEG2")), nil,
}

// isVideo takes the format that the content suggests. Motion JPEG starts as a JPEG does.
func isVideo(path string, head []byte, content format) bool {
	return content.name == "" && videoFormat.matches(head) || (content.name == "" || content.name == "JPEG") && videoFormat.isNamedBy(path)
}

// ErrVideo is the error of [Parts] for a video, whose parts [Frames] lists.
var ErrVideo error = refusal("it is a video")

// Frames lists the pictures of a video, for which it decodes them all. The slice is shared.
func Frames(ctx context.Context, path string) ([]Part, error) {
	return stacks.get(path, func() ([]Part, error) {
		v, err := video.Open(ctx, path, maxPages)
		if errors.Is(err, video.ErrTooLong) {
			return nil, fmt.Errorf("it has over %d frames: split it", maxPages)
		}
		if err != nil {
			return nil, err
		}
		parts := make([]Part, v.Len())
		for i := range parts {
			parts[i] = Part{video: v, index: i}
		}
		return parts, nil
	})
}

// IsFrame tells whether the part is in a video.
func (p Part) IsFrame() bool { return p.video != nil }

// Seconds returns the time of a frame in its video.
func (p Part) Seconds() float64 { return p.video.Time(p.index).Seconds() }

// Damage returns what is wrong with the video that a part is in, or "".
func (p Part) Damage() string {
	if p.video == nil {
		return ""
	}
	return p.video.Damage
}

// IsFatal tells the errors that come from the machine and not from the file.
// Skipping a picture for one would make results depend on the machine.
func IsFatal(err error) bool {
	for _, fatal := range []error{ErrNoRoom, video.ErrNoFFmpeg, video.ErrStopped, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, fatal) {
			return true
		}
	}
	return false
}

// ReadFrame is [Read] for a part that is in a video.
func ReadFrame(ctx context.Context, want Want) (*Picture, error) {
	v := want.Part.video
	if err := want.checkMemory(v.Width, v.Height, 3, 6); err != nil {
		return nil, err
	}
	frame, err := v.Frame(ctx, want.Part.index)
	if err != nil {
		return nil, err
	}
	p := fromFrame(frame, want)
	return p, p.keepChannel(want.Channel)
}

func fromFrame(frame video.Frame, want Want) *Picture {
	if frame.Channels == 1 && frame.White == 0xff {
		return fromImage(&image.Gray{Pix: frame.Pix, Stride: frame.Width, Rect: image.Rect(0, 0, frame.Width, frame.Height)}, 1, want)
	}
	c := want.canvas(frame.Width, frame.Height, frame.Channels, float32(frame.White))
	set, step, pixelType := c.setBytes, frame.Channels, eightBit
	if frame.White > 0xff {
		set, step, pixelType = c.setWords, 2*frame.Channels, "16-bit"
	}
	for y := range frame.Height {
		set(frame.Pix[y*frame.Width*step:], step)
		c.push()
	}
	return c.picture(pixelType)
}
