package actions

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/vterm"
)

const (
	maxClipboardImage = 64 << 20
	// clipboardTimeout allows for a cold start of PowerShell.
	clipboardTimeout = 10 * time.Second
	// keepClipboardImage is how long an image waits in a draft. Sending copies it.
	keepClipboardImage = 30 * 24 * time.Hour

	pngSignature = "\x89PNG\r\n\x1a\n"

	windowsImage = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing; $i = [Windows.Forms.Clipboard]::GetImage(); ` +
		`if ($i) { $m = New-Object IO.MemoryStream; $i.Save($m, [Drawing.Imaging.ImageFormat]::Png); $m.WriteTo([Console]::OpenStandardOutput()) }`
	macImage = `ObjC.import('AppKit'); const i = $.NSImage.alloc.initWithPasteboard($.NSPasteboard.generalPasteboard); ` +
		`if (!i.isNil()) $.NSFileHandle.fileHandleWithStandardOutput.writeData(` +
		`$.NSBitmapImageRep.imageRepWithData(i.TIFFRepresentation).representationUsingTypeProperties($.NSBitmapImageFileTypePNG, $()))`
)

// clipboardReader returns the program that prints the clipboard's image as PNG.
func clipboardReader() vterm.Command {
	switch {
	case runtime.GOOS == "windows" || os.Getenv("WSL_DISTRO_NAME") != "":
		return vterm.Command{Path: "powershell.exe", Args: []string{"-NoProfile", "-NonInteractive", "-STA", "-Command", windowsImage}}
	case runtime.GOOS == "darwin":
		return vterm.Command{Path: "osascript", Args: []string{"-l", "JavaScript", "-e", macImage}}
	case os.Getenv("WAYLAND_DISPLAY") != "":
		return vterm.Command{Path: "wl-paste", Args: []string{"--type", "image/png"}}
	}
	return vterm.Command{Path: "xclip", Args: []string{"-selection", "clipboard", "-target", "image/png", "-out"}}
}

// ClipboardImage saves the image on the host's clipboard, and returns its path.
func (s Files) ClipboardImage() (string, error) {
	if err := s.Need(HostFiles); err != nil {
		return "", err
	}
	image, err := readClipboard()
	if err != nil {
		return "", err
	}
	dir := s.svc.Home.Path("clipboard")
	old, _ := os.ReadDir(dir) // not there before the first image
	for _, entry := range old {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepClipboardImage {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	path := filepath.Join(dir, time.Now().Format("image-0102-150405.000.png"))
	return path, disk.WriteFile(path, image)
}

func readClipboard() ([]byte, error) {
	command := clipboardReader()
	process, err := vterm.StartProcess(command)
	if err != nil {
		return nil, i18n.Errorf("reading the clipboard needs %s on the host; install it, or attach the image as a file", command.Path)
	}
	defer process.Close()
	defer time.AfterFunc(clipboardTimeout, process.Close).Stop()
	_ = process.Stdin.Close()
	go func() { _, _ = io.Copy(io.Discard, process.Stderr) }()
	image, err := io.ReadAll(io.LimitReader(process.Stdout, maxClipboardImage+1))
	if len(image) > maxClipboardImage {
		return nil, i18n.Errorf("the image on the clipboard is over %d MB; attach it as a file", maxClipboardImage>>20)
	}
	<-process.Done()
	if err != nil || process.ExitCode() != 0 || !bytes.HasPrefix(image, []byte(pngSignature)) {
		return nil, i18n.Errorf("there is no image on the host's clipboard")
	}
	return image, nil
}
