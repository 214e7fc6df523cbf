package picture

import (
	"errors"
	"fmt"

	"github.com/lrrlab/lrrlab/internal/system/memory"
)

const (
	maxPixels   = 1 << 28
	maxSide     = 1_000_000
	maxChannels = 4096
)

// ErrNoRoom marks a valid picture that does not fit in memory.
var ErrNoRoom = errors.New("out of memory")

// CheckSize refuses an empty picture, and one above the limits.
func CheckSize(width, height int) error {
	if width < 1 || height < 1 {
		return fmt.Errorf("a picture cannot be %d × %d pixels", width, height)
	}
	if width > maxPixels/height || max(width, height) > maxSide {
		return refusal(fmt.Sprintf("%d × %d pixels is above the limit of %d million, or a million a side: shrink the picture or cut it into tiles",
			width, height, maxPixels/1_000_000))
	}
	return nil
}

// checkChannels is CheckSize that also limits the samples in all channels.
func checkChannels(width, height, channels int) error {
	if err := CheckSize(width, height); err != nil {
		return err
	}
	if channels > maxChannels || channels > 4*maxPixels/(width*height) {
		return refusal(fmt.Sprintf("%d channels of %d × %d pixels is above the limit: save fewer channels or smaller tiles", channels, width, height))
	}
	return nil
}

// checkMemory refuses a picture above the limits, or whose planes would not fit
// in memory beside the bytes that its decoder needs for each pixel.
func (w Want) checkMemory(width, height, channels, decoderBytes int) error {
	if err := checkChannels(width, height, channels); err != nil {
		return err
	}
	const alwaysFits = 64 << 20
	shrunk := w.shrunkSize(width, height)
	bytes := float64(width*height)*float64(decoderBytes) + 4*float64(channels+1)*float64(shrunk.X*shrunk.Y)
	if bytes < alwaysFits {
		return nil
	}
	err := memory.Check(bytes, fmt.Sprintf("a picture of %d × %d pixels", width, height), "shrink it, or use fewer threads")
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoRoom, err)
	}
	return nil
}
