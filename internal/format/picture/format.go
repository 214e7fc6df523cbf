package picture

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// maxFileSize is the size of the largest file that is read, TIFF aside.
const maxFileSize = 2 << 30

// headSize is how many bytes identify a file's format.
const headSize = 32

// format is a kind of picture file. One without a decoder is known only so
// that it can be refused by name.
type format struct {
	name       string
	extensions string
	matches    func(head []byte) bool
	decode     func(data []byte, want Want) (*Picture, error)
}

var formats = []format{
	{"JPEG", "jpg jpeg jpe jfif", startsWith("\xff\xd8\xff"), decodeJPEG},
	{"PNG", "png apng", startsWith("\x89PNG"), decodePNG},
	{"Netpbm", "pgm ppm pbm pnm", isNetpbm, decodeNetpbm},
	{"TIFF", "tif tiff btf tf8 stk lsm", isTIFF, nil},
	{"GIF", "gif", startsWith("GIF87a", "GIF89a"), decodeGIF},
	{"BMP", "bmp dib", isBMP, decodeBMP},
	{"WebP", "webp", hasAt(8, "WEBPVP8"), decodeWebP},

	{"HEIC", "heic heif hif", hasAt(4, "ftypheic", "ftypheix", "ftypmif1", "ftypmsf1"), nil},
	{"AVIF", "avif", hasAt(4, "ftypavif"), nil},
	{"JPEG 2000", "jp2 j2k jpx", hasAt(4, "jP  "), nil},
	{"JPEG XL", "jxl", hasAt(4, "JXL "), nil},
	{"Photoshop", "psd psb", startsWith("8BPS"), nil},
	{"PAM or PFM", "pam pfm", startsWith("P7\n", "PF\n", "Pf\n"), nil},
	{"OpenEXR or Radiance", "exr hdr", startsWith(), nil},
	{"Targa, PCX or Sun raster", "tga pcx ras", startsWith(), nil},
	{"DICOM", "dcm dicom", startsWith(), nil},
	{"FITS", "fits fit fts", startsWith(), nil},
	{"a microscope maker's own format", "czi nd2 lif oib oir vsi ims dm3 dm4 mrc zvi", startsWith(), nil},
	{cameraRaw, "raw dng cr2 cr3 crw nef nrw arw srf sr2 orf rw2 raf pef srw 3fr iiq x3f", startsWith(), nil},
}

const cameraRaw = "camera raw"

func hasPrefix(data []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) })
}

func hasAt(offset int, texts ...string) func([]byte) bool {
	return func(head []byte) bool { return len(head) > offset && hasPrefix(head[offset:], texts...) }
}

func startsWith(texts ...string) func([]byte) bool { return hasAt(0, texts...) }

// isBMP also looks at the size of the header, since text can start with "BM".
func isBMP(head []byte) bool {
	return len(head) >= 18 && hasPrefix(head, "BM") && hasPrefix(head[15:], "\x00\x00\x00")
}

func isNetpbm(head []byte) bool {
	return len(head) > 2 && head[0] == 'P' && '1' <= head[1] && head[1] <= '6' && (head[2] <= ' ' || head[2] == '#')
}

func (f format) isNamedBy(path string) bool {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	for known := range strings.SplitSeq(f.extensions, " ") {
		if known == extension {
			return true
		}
	}
	return false
}

func formatNamed(path string) (format, bool) {
	i := slices.IndexFunc(formats, func(f format) bool { return f.isNamedBy(path) })
	if i < 0 {
		return format{}, false
	}
	return formats[i], true
}

func formatOf(head []byte) (format, bool) {
	i := slices.IndexFunc(formats, func(f format) bool { return f.matches(head) })
	if i < 0 {
		return format{}, false
	}
	return formats[i], true
}

// HasExtension tells whether a file is named like a picture, readable or not.
func HasExtension(path string) bool {
	_, ok := formatNamed(path)
	return ok
}

// refusal is an error whose message is shown as it is.
type refusal string

func (r refusal) Error() string { return string(r) }

func unsupported(what string) error {
	return refusal(what + " is not supported: convert it to PNG or TIFF")
}

var errTruncated = errors.New("the file is cut short")

// ErrNotPicture is the error of a file in no known picture format.
var ErrNotPicture error = refusal("its content is not a picture")

func damaged(format string, cause error) error {
	if _, final := errors.AsType[refusal](cause); final || errors.Is(cause, ErrNoRoom) {
		return cause
	}
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = errTruncated
	}
	return refusal(fmt.Sprintf("damaged %s: %v", format, cause))
}

// Parts lists the pictures of a file, of which only TIFF holds several. A file
// with the extension of another format is not opened. The slice is shared.
func Parts(path string) ([]Part, error) {
	if named, ok := formatNamed(path); ok && named.decode != nil {
		return []Part{{}}, nil
	}
	return withFile(path, func(r *io.SectionReader, f format) ([]Part, error) {
		if f.decode != nil {
			return []Part{{}}, nil
		}
		return stacks.list(path, func() ([]Part, error) {
			file, err := openTIFF(r, filepath.Base(path))
			if err != nil {
				return nil, err
			}
			return file.parts()
		})
	})
}

// Read decodes one picture of a file, whose content decides its format. Errors
// do not repeat the path.
func Read(path string, want Want) (*Picture, error) {
	return withFile(path, func(r *io.SectionReader, f format) (p *Picture, err error) {
		// A panic in a library's decoder skips the file, and does not end the run.
		defer func() {
			if cause := recover(); cause != nil {
				p, err = nil, fmt.Errorf("the decoder failed: %v", cause)
			}
		}()
		return f.read(r, filepath.Base(path), want)
	})
}

func (f format) read(r *io.SectionReader, name string, want Want) (p *Picture, err error) {
	switch {
	case f.decode == nil:
		var file *tiffFile
		if file, err = openTIFF(r, name); err == nil {
			p, err = file.decode(want)
		}
	case r.Size() > maxFileSize:
		err = refusal(fmt.Sprintf("the file is above the limit of %d GiB: shrink the picture or cut it into tiles", maxFileSize>>30))
	default:
		data := make([]byte, r.Size())
		if _, err = r.ReadAt(data, 0); err == nil {
			p, err = f.decode(data, want)
		}
	}
	if err != nil {
		return nil, err
	}
	return p, p.keepChannel(want.Channel)
}

// withFile opens a file of a supported format, calls use, and rewords its error.
func withFile[T any](path string, use func(*io.SectionReader, format) (T, error)) (result T, err error) {
	defer func() { err = disk.Cause(err) }()
	info, err := os.Stat(path)
	if err != nil {
		return result, err
	}
	if !info.Mode().IsRegular() { // Opening a pipe would wait for ever.
		return result, refusal("it is not an ordinary file")
	}
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	r := io.NewSectionReader(file, 0, info.Size())
	f, err := identify(r, path)
	if err != nil {
		return result, err
	}
	if result, err = use(r, f); err != nil {
		err = damaged(f.name, err)
	}
	return result, err
}

func identify(r *io.SectionReader, path string) (format, error) {
	head := make([]byte, min(headSize, r.Size()))
	if _, err := r.ReadAt(head, 0); err != nil && len(head) > 0 {
		return format{}, err
	}
	f, known := formatOf(head)
	// Most camera raw files are TIFF with a preview as their first page.
	named, _ := formatNamed(path)
	if named.name == cameraRaw || !known && named.decode == nil && named.name != "TIFF" {
		f, known = named, named.name != ""
	}
	switch {
	case !known && len(head) == 0 && named.name != "":
		return f, refusal("the file is empty")
	case !known && named.name == "" && (HasVideoExtension(path) || videoFormat.matches(head)):
		return f, ErrVideo
	case !known:
		return f, ErrNotPicture
	case f.decode == nil && f.name != "TIFF":
		return f, unsupported(f.name)
	}
	return f, nil
}
