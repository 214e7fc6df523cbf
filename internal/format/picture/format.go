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
const headSize = 348

// format is a kind of picture file. One without a decoder is known only so
// that it can be refused by name.
type format struct {
	name       string
	extensions string
	matches    func(head []byte) bool
	decode     func(data []byte, want Want) (*Picture, error)
}

// formats are matched in this order, since some camera raw files also start as TIFF or HEIF.
var formats = []format{
	{"camera raw", "raw dng cr2 cr3 crw nef nrw arw srf sr2 orf rw2 rwl raf pef srw 3fr fff iiq x3f mrw erf dcr kdc mef mos gpr", isCameraRaw, nil},
	{"JPEG", "jpg jpeg jpe jfif", startsWith("\xff\xd8\xff"), decodeJPEG},
	{"PNG", "png apng", startsWith("\x89PNG"), decodePNG},
	{"Netpbm", "pgm ppm pbm pnm", isNetpbm, decodeNetpbm},
	{"TIFF", "tif tiff btf tf8 stk lsm svs qptiff", isTIFF, nil},
	{"GIF", "gif", startsWith("GIF87a", "GIF89a"), decodeGIF},
	{"BMP", "bmp dib", isBMP, decodeBMP},
	{"WebP", "webp", hasAt(8, "WEBPVP8"), decodeWebP},
	{"HEIF", "heic heif hif avif", hasAt(4, "ftyphei", "ftyphevc", "ftypmif", "ftypmsf1", "ftypavi"), decodeHEIF},

	{"JPEG 2000", "jp2 j2k jpx", either(hasAt(4, "jP  "), startsWith("\xff\x4f\xff\x51")), nil},
	{"JPEG XL", "jxl", hasAt(4, "JXL "), nil},
	{"JPEG XR", "jxr wdp hdp", startsWith("II\xbc"), nil},
	{"Photoshop", "psd psb", startsWith("8BPS"), nil},
	{"PAM or PFM", "pam pfm", startsWith("P7\n", "PF\n", "Pf\n"), nil},
	{"OpenEXR or Radiance", "exr hdr", startsWith("v/1\x01", "#?RADIANCE"), nil},
	{"Targa, PCX or Sun raster", "tga pcx ras", startsWith(), nil},
	{"DICOM", "dcm dicom ima", hasAt(128, "DICM"), nil},
	{"NIfTI, NRRD or MetaImage", "nii nii.gz nrrd mha", either(hasAt(344, "n+1\x00"), hasAt(4, "n+2\x00"), startsWith("NRRD0")), nil},
	{"FITS", "fits fit fts", startsWith("SIMPLE  ="), nil},
	{"a mask in a file of its own", "msk", startsWith(), nil},
	{"a microscope maker's own format", "czi nd2 lif oib oir vsi ims dm3 dm4 mrc zvi ndpi scn bif mrxs", startsWith("ZISRAWFILE", "\xda\xce\xbe\x0a"), nil},
}

var isCameraRaw = either(startsWith("IIU\x00", "IIRO", "IIRS", "MMOR", "\x00MRM", "FUJIFILMCCD", "FOVb"),
	hasAt(4, "ftypcrx "), hasAt(6, "HEAPCCDR"), func(head []byte) bool { return isTIFF(head) && hasAt(8, "CR\x02", "IIII")(head) })

func either(tests ...func([]byte) bool) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(tests, func(test func([]byte) bool) bool { return test(head) })
	}
}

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

func (f format) isRead() bool { return f.decode != nil || f.name == "TIFF" }

func (f format) isNamedBy(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	for extension := range strings.SplitSeq(f.extensions, " ") {
		if stem, ends := strings.CutSuffix(name, extension); ends && strings.HasSuffix(stem, ".") {
			return true
		}
	}
	return false
}

// formatThat returns the first format that passes a test, or one with no name.
func formatThat(test func(format) bool) format {
	if i := slices.IndexFunc(formats, test); i >= 0 {
		return formats[i]
	}
	return format{}
}

func formatNamed(path string) format {
	return formatThat(func(f format) bool { return f.isNamedBy(path) })
}

// HasExtension tells whether a file is named like a picture, readable or not.
func HasExtension(path string) bool { return formatNamed(path).name != "" }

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
	if formatNamed(path).decode != nil {
		return []Part{{}}, nil
	}
	return withFile(path, func(r *io.SectionReader, f format) ([]Part, error) {
		if f.decode != nil {
			return []Part{{}}, nil
		}
		return stacks.get(path, func() ([]Part, error) {
			file, err := openTIFF(r, path)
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
		return f.read(r, path, want)
	})
}

func (f format) read(r *io.SectionReader, path string, want Want) (p *Picture, err error) {
	switch {
	case f.decode == nil:
		var file *tiffFile
		if file, err = openTIFF(r, path); err == nil {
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
	f, named := formatThat(func(f format) bool { return f.matches(head) }), formatNamed(path)
	// Many makers' formats are TIFF with a preview as their first page.
	if (f.name == "" || f.name == "TIFF") && named.name != "" && !named.isRead() {
		f = named
	}
	switch {
	case len(head) == 0 && named.isRead():
		return f, refusal("the file is empty")
	case named.name == "" && isVideo(path, head, f):
		return f, ErrVideo
	case f.name == "":
		return f, ErrNotPicture
	case !f.isRead():
		return f, unsupported(f.name)
	}
	return f, nil
}
