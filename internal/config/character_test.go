package config

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func styles(t *testing.T) Styles { return Styles{Dir: t.TempDir(), Folder: ".robot/styles"} }

func TestACharacterMayHaveAnyName(t *testing.T) {
	s := styles(t)
	names := []string{"../up", "a: \"b\" #c", "con", "校閲係", strings.Repeat("長", maxCharacterName)}
	for _, name := range names {
		c := must(s.Read(name))
		ok(t, s.Save(c, c.WithBody("Be "+name+".\r\n")))
		if got := must(CharacterBody(name, s.Folder, t.TempDir(), s.Dir)); got != "Be "+name+"." {
			t.Errorf("%s has the body %q", name, got)
		}
	}
	if got := s.List(); !slices.Equal(got, names) {
		t.Errorf("listed %q", got)
	}
	_, err := CharacterBody("nobody", s.Folder, s.Dir)
	refused(t, err, `no character "nobody"`)
}

func TestACharacterKeepsItsFormAndOthersChanges(t *testing.T) {
	s := styles(t)
	path := filepath.Join(s.Dir, s.Folder, "file.md")
	write(t, path, byteOrderMark+"---\r\nname: 'Critic'\r\n---\r\nold\r\n")
	c := must(s.Read("critic"))
	refused(t, s.Save(c, strings.Repeat("x\n", MaxCharacterSize/2)), "128 KiB")
	ok(t, s.Save(c, strings.Replace(c.Text, "old", "new\nlines", 1)))
	want := byteOrderMark + "---\r\nname: 'Critic'\r\n---\r\nnew\r\nlines\r\n"
	refused(t, s.Save(c, "stale"), "has changed")
	if read(path) != want {
		t.Errorf("the file is %q", read(path))
	}
	fresh := must(s.Read("fresh"))
	write(t, fresh.Path, "made meanwhile")
	refused(t, s.Save(fresh, "mine"), "has changed")
	write(t, fresh.Path, strings.Repeat("x", MaxCharacterSize+1))
	_, err := s.Read("fresh")
	refused(t, err, "128 KiB")
	write(t, path, "---\rname: Critic\r---\r\x93\xfa")
	_, err = s.Read("Critic")
	refused(t, err, "file.md", "not UTF-8")
}

func TestACharacterSavedAsUTF16IsReadAndWrittenBackAsUTF8(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		s := styles(t)
		path := filepath.Join(s.Dir, s.Folder, "file.md")
		write(t, path, must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("---\r\nname: 校閲係\r\n---\r\n厳しく\r\n")))
		c := must(s.Read("校閲係"))
		if c.Body() != "厳しく" || !c.IsUTF16() {
			t.Errorf("read as %q", c.Text)
		}
		ok(t, s.Save(c, c.Text))
		if read(path) != c.Text {
			t.Errorf("saved as %q", read(path))
		}
	}
}

func TestAnAvatarIsTheMiddleOfAPicture(t *testing.T) {
	wide := image.NewPaletted(image.Rect(0, 0, 90, 30), color.Palette{color.Black, color.White})
	for x := 30; x < 60; x++ {
		for y := range 30 {
			wide.SetColorIndex(x, y, 1)
		}
	}
	var asPNG, asJPEG, asGIF bytes.Buffer
	ok(t, png.Encode(&asPNG, wide))
	ok(t, jpeg.Encode(&asJPEG, wide, nil))
	ok(t, gif.Encode(&asGIF, wide, nil))
	// One white pixel, lossless: each of its five codes has a single symbol.
	const asWebP = "RIFF\x18\x00\x00\x00WEBPVP8L\x0c\x00\x00\x00\x2f\x00\x00\x00\x00\xe8\x7f\xff\xfb\xdf\xff\x00"
	path := filepath.Join(t.TempDir(), "picture")
	for i, data := range []string{asPNG.String(), asJPEG.String(), asGIF.String(), asWebP} {
		write(t, path, data)
		picture := must(ReadAvatar(path))
		if r, _, _, _ := picture.At(8, 8).RGBA(); r < 0xe000 || picture.Bounds().Dx() != avatarSide {
			t.Errorf("format %d: %v at the corner of %v", i, picture.At(8, 8), picture.Bounds())
		}
	}
	for data, want := range map[string]string{
		asPNG.String()[:60]: "not a whole", "text": "not a whole", "GIF89a\xff\xff\xff\xff\x00\x00\x00": "too large",
	} {
		write(t, path, data)
		_, err := ReadAvatar(path)
		refused(t, err, want)
	}
}

func TestTheManualListsEverySettingWithItsDefault(t *testing.T) {
	page := string(must(os.ReadFile("../../docs/reference/settings.md")))
	for _, s := range SettingTable {
		value := s.Get(Defaults())
		if row := "| `" + s.Key + "` | " + strings.Replace("`"+value+"`", "``", "empty", 1) + " | "; !strings.Contains(page, row) || !strings.Contains(page, s.Help) {
			t.Errorf("docs/reference/settings.md needs the row %s... %s |", row, s.Help)
		}
		settings := Defaults()
		ok(t, s.Set(&settings, value))
	}
	const versionAndBindings = 2
	fields := func(v any) int { return reflect.TypeOf(v).NumField() }
	if keys := fields(Settings{}) + fields(Keys{}) + fields(Guards{}) - 2; keys != len(SettingTable)+versionAndBindings {
		t.Error("SettingTable does not cover Settings")
	}
}
