package config

import (
	"bytes"
	"errors"
	"image"
	_ "image/gif"  // an avatar's format
	_ "image/jpeg" // an avatar's format
	"image/png"
	"io/fs"
	"os"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // an avatar's format

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
)

// Limits on the picture that an avatar is made from.
const (
	maxAvatarBytes  = 16 << 20
	maxAvatarPixels = 25_000_000
)

// avatarSide is the width and height of a stored avatar.
const avatarSide = 128

// Avatar is the path of an account's picture, a square PNG.
func (h Home) Avatar(accountID string) string { return h.Path("avatars", accountID+".png") }

// ReadAvatar reads a PNG, JPEG, WebP or GIF, and returns its middle as a small square.
func ReadAvatar(path string) (image.Image, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, i18n.Errorf("cannot read the picture: %w", err)
	}
	notPicture := i18n.Errorf("%s is not a whole PNG, JPEG, WebP or GIF picture", path)
	tooLarge := i18n.Errorf("%s is too large; use a picture of at most %d MiB and %d megapixels", path, maxAvatarBytes>>20, maxAvatarPixels/1_000_000)
	if !info.Mode().IsRegular() {
		return nil, notPicture
	}
	if info.Size() > maxAvatarBytes {
		return nil, tooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, i18n.Errorf("cannot read the picture: %w", err)
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, notPicture
	}
	if int64(size.Width)*int64(size.Height) > maxAvatarPixels {
		return nil, tooLarge
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil || picture.Bounds().Empty() {
		return nil, notPicture
	}
	whole := picture.Bounds()
	side := min(whole.Dx(), whole.Dy())
	middle := image.Rect(0, 0, side, side).Add(whole.Min).Add(image.Pt((whole.Dx()-side)/2, (whole.Dy()-side)/2))
	square := image.NewNRGBA(image.Rect(0, 0, avatarSide, avatarSide))
	draw.BiLinear.Scale(square, square.Bounds(), picture, middle, draw.Src, nil)
	return square, nil
}

// SaveAvatar stores a picture from ReadAvatar. It is shown while the account's
// Avatar is AvatarImage.
func (h Home) SaveAvatar(accountID string, picture image.Image) error {
	var b bytes.Buffer
	if err := png.Encode(&b, picture); err != nil {
		return err
	}
	return disk.WriteFile(h.Avatar(accountID), b.Bytes())
}

// RemoveAvatar deletes an account's picture, if it has one.
func (h Home) RemoveAvatar(accountID string) error {
	if err := os.Remove(h.Avatar(accountID)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
