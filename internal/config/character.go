package config

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pullcept/internal/i18n"
)

// Limits on a character.
const (
	MaxCharacterSize = 128 << 10
	maxCharacterName = 128 // characters
)

const byteOrderMark = "\ufeff"

var toLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Styles is a folder of output styles, the Markdown files that characters are.
// Nothing is read or written through a link that leaves Dir.
type Styles struct {
	Dir    string // a working folder, or the user's home for styles of all projects
	Folder string // within Dir; each kind of seat has its own
}

// A Character is one output style as it was read, or a template for a new one.
type Character struct {
	Name   string
	Path   string
	Text   string // the whole file, with LF line ends and no byte order mark
	Exists bool

	file string // within Styles.Dir
	raw  []byte
}

// checkCharacterName refuses a name that is empty, too long or not one line.
func checkCharacterName(name string) error {
	if name == "" || utf8.RuneCountInString(name) > maxCharacterName || !utf8.ValidString(name) || strings.ContainsFunc(name, isControl) {
		return i18n.Errorf("a character's name is one line of 1 to %d characters", maxCharacterName)
	}
	return nil
}

var unsafeInFileName = regexp.MustCompile(`[<>:"/\\|?*]|^\.`)

// styleFileName makes a file name that every system takes. The front matter
// holds the true name.
func styleFileName(name string) string {
	stem := unsafeInFileName.ReplaceAllString(name, "_")
	if deviceName.MatchString(stem) {
		stem = "_" + stem
	}
	const maxStem = 200 // of the 255 bytes that a file name may have
	return strings.ToValidUTF8(stem[:min(len(stem), maxStem)], "") + ".md"
}

// List returns the names of the characters in the folder, in order.
func (s Styles) List() []string {
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	var names []string
	for c, err := range s.all(root) {
		if err == nil && checkCharacterName(c.Name) == nil {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// all yields each file of the folder, with what is wrong with it.
func (s Styles) all(root *os.Root) iter.Seq2[Character, error] {
	return func(yield func(Character, error) bool) {
		entries, _ := fs.ReadDir(root.FS(), filepath.ToSlash(s.Folder)) // a folder that is not there has none
		for _, entry := range entries {
			if strings.EqualFold(filepath.Ext(entry.Name()), ".md") && !yield(s.readFile(root, entry.Name())) {
				return
			}
		}
	}
}

// Read returns the character whose front matter or file has this name. If there
// is none, it returns a template with Exists false.
func (s Styles) Read(name string) (Character, error) {
	if err := checkCharacterName(name); err != nil {
		return Character{}, err
	}
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return Character{}, i18n.Errorf("cannot open the working folder: %w", err)
	}
	defer root.Close()
	for c, err := range s.all(root) {
		if SameName(c.Name, name) {
			return c, err
		}
	}
	c, err := s.readFile(root, styleFileName(name))
	if err == nil && !c.Exists {
		c.Name, c.Text = name, "---\nname: "+yamlText(name)+"\ndescription: "+yamlText(name)+"\n---\n\n"
	}
	return c, err
}

func (s Styles) readFile(root *os.Root, base string) (Character, error) {
	c := Character{file: filepath.Join(s.Folder, base), Path: filepath.Join(s.Dir, s.Folder, base)}
	info, err := root.Stat(c.file)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err != nil {
		return c, styleAccessError(c.Path, err)
	}
	if !info.Mode().IsRegular() {
		return c, &Mistake{File: c.Path, Err: i18n.Errorf("this is not a regular file; move it away")}
	}
	f, err := root.Open(c.file)
	if err != nil {
		return c, styleAccessError(c.Path, err)
	}
	defer f.Close()
	c.raw, err = io.ReadAll(io.LimitReader(f, MaxCharacterSize+1))
	if err != nil {
		return c, err
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), c.raw) // checkStyleText judges the result
	c.Exists, c.Text = true, toLF.Replace(string(text))
	c.Name = c.NameWith(c.Text)
	if len(c.raw) > MaxCharacterSize {
		return c, checkStyleText(c.Path, c.raw)
	}
	return c, checkStyleText(c.Path, text)
}

// IsUTF16 reports whether the file is UTF-16, which no CLI reads by itself. Save
// writes it as UTF-8.
func (c Character) IsUTF16() bool {
	return bytes.HasPrefix(c.raw, []byte("\xff\xfe")) || bytes.HasPrefix(c.raw, []byte("\xfe\xff"))
}

// NameWith returns the name that a CLI knows the character by when its file holds
// text: that of the front matter, or else the file's.
func (c Character) NameWith(text string) string {
	name, _ := splitFrontMatter(text)
	return cmp.Or(name, strings.TrimSuffix(filepath.Base(c.Path), filepath.Ext(c.Path)))
}

func styleAccessError(path string, err error) error {
	return i18n.Errorf("cannot reach %s: %w; a link that leaves the working folder is not followed", path, err)
}

func checkStyleText(path string, raw []byte) error {
	switch {
	case len(raw) > MaxCharacterSize:
		return tooLarge(path, MaxCharacterSize)
	case !utf8.Valid(raw) || bytes.ContainsRune(raw, 0):
		return &Mistake{File: path, Err: i18n.Errorf("the text is not UTF-8; save the file as UTF-8")}
	}
	return nil
}

// Body returns the character's instructions, without the front matter.
func (c Character) Body() string {
	_, body := splitFrontMatter(c.Text)
	return strings.TrimSpace(body)
}

// WithBody returns a new text for the file: text itself if it has front matter,
// and else text under the front matter that the file has now.
func (c Character) WithBody(text string) string {
	text = toLF.Replace(text)
	if head := frontMatter.FindString(c.Text); head != "" && !frontMatter.MatchString(text) {
		return strings.TrimSuffix(head, "\n") + "\n\n" + text
	}
	return text
}

// CharacterBody returns the instructions of the named character, from the first
// of dirs that has it under folder. It is for a CLI with no output styles of its own.
func CharacterBody(name, folder string, dirs ...string) (string, error) {
	for _, dir := range dirs {
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		c, err := Styles{Dir: dir, Folder: folder}.Read(name)
		if err != nil || c.Exists {
			return c.Body(), err
		}
	}
	return "", i18n.Errorf("there is no character %q in %s; create it in the account's form, or clear the account's character", name, folder)
}

// savingStyle keeps two terminals from both finding a file unchanged.
var savingStyle sync.Mutex

// Save writes text as the file of c, which came from Read, with the byte order
// mark and line ends that it had. It refuses if the file has changed since.
func (s Styles) Save(c Character, text string) error {
	raw := c.encode(text)
	if err := checkStyleText(c.Path, raw); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return i18n.Errorf("cannot open the working folder: %w", err)
	}
	defer root.Close()
	savingStyle.Lock()
	defer savingStyle.Unlock()
	now, err := s.readFile(root, filepath.Base(c.file))
	if err != nil {
		return err
	}
	if now.Exists != c.Exists || !bytes.Equal(now.raw, c.raw) {
		return i18n.Errorf("%s has changed since it was opened, and was not overwritten; open it again", c.Path)
	}
	if err := s.replace(root, now.file, raw); err != nil {
		return styleAccessError(c.Path, err)
	}
	return nil
}

func (c Character) encode(text string) []byte {
	text = toLF.Replace(strings.TrimPrefix(text, byteOrderMark))
	if c.IsUTF16() {
		return []byte(text)
	}
	if text == c.Text && c.Exists {
		return c.raw
	}
	crlf, lf := bytes.Count(c.raw, []byte("\r\n")), bytes.Count(c.raw, []byte("\n"))
	if mostlyCRLF := 2*crlf > lf; mostlyCRLF {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	} else if lf == 0 && bytes.ContainsRune(c.raw, '\r') {
		text = strings.ReplaceAll(text, "\n", "\r")
	}
	if bytes.HasPrefix(c.raw, []byte(byteOrderMark)) {
		text = byteOrderMark + text
	}
	return []byte(text)
}

// replace is WriteFile within a root, for a file that belongs to a project.
func (s Styles) replace(root *os.Root, file string, data []byte) error {
	if err := root.MkdirAll(s.Folder, 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := root.Stat(file); err == nil {
		mode = info.Mode().Perm()
	}
	if target, err := root.Readlink(file); err == nil { // readFile has refused a link that leaves the root
		file = filepath.Join(filepath.Dir(file), target)
	}
	tmp := filepath.Join(filepath.Dir(file), "."+rand.Text())
	f, err := root.OpenFile(tmp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	err = errors.Join(err, f.Sync(), f.Close())
	if err == nil {
		err = root.Rename(tmp, file)
	}
	if err != nil {
		_ = root.Remove(tmp)
	}
	return err
}
