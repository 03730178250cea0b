package attach

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // Each of these registers its format.
	_ "image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/webp" // So does this.

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
)

const (
	// maxImages and maxImageBytes limit the images of one call together.
	maxImages     = 20
	maxImageBytes = 32 << 20
	// maxPixels limits each, since a small file can stand for a picture that fills the memory.
	maxPixels = 50_000_000
)

var (
	errDamaged    = errors.New("is a damaged image")
	errImageLimit = fmt.Errorf(
		"is over the limits for images, which are %d megapixels each, and %d files and %d MiB in all",
		maxPixels/1_000_000, maxImages, maxImageBytes>>20)
)

// isImage reports whether data starts as a PNG, JPEG, WebP or GIF does. Text that happens to has no NUL.
func isImage(data []byte) bool {
	_, _, err := image.DecodeConfig(bytes.NewReader(data))
	return !errors.Is(err, image.ErrFormat) && bytes.IndexByte(data, 0) >= 0
}

// addImage decodes an image before it attaches it, because Codex drops a damaged one and tells only the model.
func (l *loader) addImage(e excerpt, data []byte) error {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	l.imageBytes += len(data)
	if len(l.Images) == maxImages || l.imageBytes > maxImageBytes || int64(size.Width)*int64(size.Height) > maxPixels {
		return errImageLimit
	}
	if err == nil && !isWholeAnimatedWebP(data) {
		_, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("%w (%w)", errDamaged, err)
	}
	l.done[e], l.Images = true, append(l.Images, codex.Image{Extension: "." + format, Data: data})
	fmt.Fprintf(&l.text, "<file path=%q>[Image #%d]</file>\n", l.policy.Name(e.path), len(l.Images))
	return nil
}

// isWholeAnimatedWebP recognises the one kind of image that Codex decodes and Go does not, if it has its full length.
func isWholeAnimatedWebP(data []byte) bool {
	const flags, animated = 20, 1 << 1
	return len(data) > flags && string(data[8:16]) == "WEBPVP8X" && data[flags]&animated != 0 &&
		int64(binary.LittleEndian.Uint32(data[4:]))+8 <= int64(len(data))
}
