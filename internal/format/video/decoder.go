package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/adler32"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"
)

// Frame holds a picture's samples, pixel by pixel and row by row.
type Frame struct {
	Width, Height int
	// Channels is 1 for grey, or 3 for red, green and blue.
	Channels int
	// White is 255, or 65535 if a sample takes two bytes, the high one first.
	White int
	Pix   []byte
}

// ErrStopped marks a failure that says nothing about the file as it was listed.
var ErrStopped = errors.New("ffmpeg stopped early")

const (
	// startPixels is about how many pixels ffmpeg delivers in the time that it takes to start.
	startPixels = 20_000_000
	// idleTime is how long a decoder waits for another reader.
	idleTime = 10 * time.Second
)

// decoder is an ffmpeg that stays open, so that reading on costs only the next
// frame. Its readers queue, in the order of their frames.
type decoder struct {
	video *Video

	// pool guards these. claimed is the frame after that of the last reader in
	// the queue, and last is closed when that reader is done.
	claimed, readers int
	last             chan struct{}
	idle             *time.Timer

	// These belong to the reader at the head of the queue.
	process *process
	seek    seek
	next    int
}

// pool holds the decoders of all videos, the least recently used first.
var pool struct {
	sync.Mutex
	decoders []*decoder
}

// Frame decodes frame i, counted from 0. In ascending order, each frame is
// decoded once; otherwise a frame costs at most those since a key frame.
func (v *Video) Frame(ctx context.Context, i int) (Frame, error) {
	d, turn, done := v.claim(i)
	defer d.release(done)
	if turn != nil {
		<-turn
	}
	return d.read(ctx, i)
}

// claim queues for the decoder that reaches a frame soonest, which may be a new one.
func (v *Video) claim(frame int) (d *decoder, turn, done chan struct{}) {
	pool.Lock()
	defer pool.Unlock()
	earliest := v.seekTo(frame).first - startPixels/(v.Width*v.Height)
	for _, open := range pool.decoders {
		if open.video == v && earliest <= open.claimed && open.claimed <= frame {
			d, earliest = open, open.claimed
		}
	}
	if d == nil {
		d = &decoder{video: v}
		d.idle = time.AfterFunc(idleTime, func() {
			pool.Lock()
			defer pool.Unlock()
			d.closeIfIdle()
		})
		if i := slices.IndexFunc(pool.decoders, func(d *decoder) bool { return d.readers == 0 }); i >= 0 && len(pool.decoders) > 2*runtime.GOMAXPROCS(0)+1 {
			pool.decoders[i].closeIfIdle()
		}
	}
	d.leavePool()
	pool.decoders = append(pool.decoders, d)
	turn, done = d.last, make(chan struct{})
	d.claimed, d.readers, d.last = frame+1, d.readers+1, done
	return d, turn, done
}

func (d *decoder) release(done chan struct{}) {
	pool.Lock()
	defer pool.Unlock()
	close(done)
	d.readers--
	d.idle.Reset(idleTime)
	if d.claimed == d.video.Len() || d.process == nil {
		d.closeIfIdle()
	}
}

func (d *decoder) leavePool() {
	pool.decoders = slices.DeleteFunc(pool.decoders, func(other *decoder) bool { return other == d })
}

func (d *decoder) closeIfIdle() {
	if d.readers > 0 {
		return
	}
	d.leavePool()
	d.idle.Stop()
	if d.process != nil {
		d.process.stop()
		d.process = nil
	}
}

// read starts ffmpeg again until it gives the frame, or fails without having sought.
func (d *decoder) read(ctx context.Context, i int) (Frame, error) {
	for ctx.Err() == nil {
		fresh := d.process == nil
		if fresh {
			if err := d.start(ctx, i); err != nil {
				return Frame{}, cmp.Or(ctx.Err(), err)
			}
		}
		frame, err := d.readOn(ctx, i)
		if err == nil {
			return frame, nil
		}
		complaint := d.process.stop()
		d.process = nil
		switch {
		case ctx.Err() != nil:
		case fresh && d.seek.first == 0:
			return Frame{}, fmt.Errorf("%w: %s", ErrStopped, cmp.Or(complaint, "has the file changed?"))
		case fresh || errors.Is(err, errWrongFrame):
			d.video.missed(d.seek)
		}
	}
	return Frame{}, ctx.Err()
}

func (d *decoder) start(ctx context.Context, frame int) (err error) {
	input, output := []string{}, []string{"-f", "image2pipe"}
	d.seek, d.next = d.video.seekTo(frame), 0
	if d.seek.first > 0 {
		at := func(t time.Duration) []string { return []string{"-ss", fmt.Sprint(t.Microseconds(), "us")} }
		input, output, d.next = at(d.seek.aim), append(output, at(d.seek.cut-d.seek.aim)...), frame
	}
	d.process, err = d.video.start(ctx, input, output)
	return err
}

var errWrongFrame = errors.New("the seek led to another frame")

const pamHeader = "P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nTUPLTYPE %s\nENDHDR\n"

// readOn skips to frame i and returns it.
func (d *decoder) readOn(ctx context.Context, i int) (f Frame, err error) {
	defer context.AfterFunc(ctx, d.process.kill)()
	var kind string
	var data []byte
	for ; d.next <= i; d.next++ {
		if _, err := fmt.Fscanf(d.process.out, pamHeader, &f.Width, &f.Height, &f.Channels, &f.White, &kind); err != nil {
			return f, err
		}
		if f.Width != d.video.Width || f.Height != d.video.Height {
			return f, errWrongFrame
		}
		size := f.Width * f.Height * f.Channels
		if f.White > 0xff {
			size *= 2
		}
		data = fmt.Appendf(data[:0], pamHeader, f.Width, f.Height, f.Channels, f.White, kind)
		data = slices.Grow(data, size)[:len(data)+size]
		f.Pix = data[len(data)-size:]
		if _, err := io.ReadFull(d.process.out, f.Pix); err != nil {
			return f, err
		}
	}
	if d.seek.first > 0 && checksum(data) != d.video.checksums[i] {
		return f, errWrongFrame
	}
	return f, nil
}

// checksum is that of framecrc: Adler-32, but started at 0 instead of 1.
func checksum(data []byte) uint32 {
	const modulus = 65521
	sum := adler32.Checksum(data)
	return (sum>>16+modulus-uint32(len(data)%modulus))%modulus<<16 | (sum&0xffff+modulus-1)%modulus
}
