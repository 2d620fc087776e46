package vterm

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	firstWindows11Build = 22000
	// consoleTrialLimit allows for a virus scanner's first look at the console.
	consoleTrialLimit = 15 * time.Second
)

func localConsole(env []string) Console {
	switch _, err := shippedConsoleFor(env); {
	case err == nil:
		return PassThrough
	case windows.RtlGetVersion().BuildNumber < firstWindows11Build:
		return Windows10
	}
	return Windows11
}

func shippedConsoleError(env []string) error {
	_, err := shippedConsoleFor(env)
	return err
}

func shippedConsoleFor(env []string) (*conptyDLL, error) {
	if Getenv(env, ConsoleVariable) != "" {
		return nil, errors.New(ConsoleVariable + " is set")
	}
	return shippedConsole()
}

// shippedConsole is the console beside the program, once it has proved to work.
var shippedConsole = sync.OnceValues(func() (*conptyDLL, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target // winget puts a link on PATH
	}
	return loadConsole(filepath.Dir(self))
})

// conptyDLL is Microsoft's conpty.dll, which runs the OpenConsole.exe beside it.
type conptyDLL struct{ create, resize, close *windows.Proc }

func loadConsole(dir string) (*conptyDLL, error) {
	path := filepath.Join(dir, "conpty.dll")
	// Without OpenConsole.exe the DLL would quietly run the system's console.
	for _, file := range []string{path, filepath.Join(dir, "OpenConsole.exe")} {
		if _, err := os.Stat(file); err != nil {
			return nil, err
		}
	}
	handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	library := &windows.DLL{Name: path, Handle: handle}
	create, createErr := library.FindProc("ConptyCreatePseudoConsole")
	resize, resizeErr := library.FindProc("ConptyResizePseudoConsole")
	closer, closeErr := library.FindProc("ConptyClosePseudoConsole")
	dll := &conptyDLL{create, resize, closer}
	err = errors.Join(createErr, resizeErr, closeErr)
	if err == nil {
		err = dll.try()
	}
	if err != nil {
		slog.Warn("using the system's console", "error", err)
		return nil, fmt.Errorf("%s does not work: %w", path, err)
	}
	return dll, nil
}

// try runs a harmless program on the console.
func (d *conptyDLL) try() error {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	p, err := startOnConsole(Command{Path: filepath.Join(system, "hostname.exe"), Env: os.Environ(), Cols: 80, Rows: 24}, d.open)
	if err != nil {
		return err
	}
	defer p.close()
	defer time.AfterFunc(consoleTrialLimit, p.kill).Stop()
	go func() {
		_, _ = io.Copy(NewEmulator(80, 24, EmulatorOptions{Reply: func(b []byte) { _, _ = p.Write(b) }}), p)
	}()
	if code := p.wait(); code != 0 {
		return fmt.Errorf("a trial program ended with code %#x", code)
	}
	return nil
}

// dllConsole is one console that a conptyDLL has opened.
type dllConsole struct {
	dll    *conptyDLL
	handle uintptr
}

func (d *conptyDLL) open(in, out uintptr, cols, rows int) (pseudoConsole, error) {
	c := &dllConsole{dll: d}
	result, _, _ := d.create.Call(coord(cols, rows), in, out, 0, uintptr(unsafe.Pointer(&c.handle)))
	if err := hresult(result); err != nil {
		return nil, err
	}
	// The console has its own copies, and ours would keep its output from ending.
	_ = windows.CloseHandle(windows.Handle(in))
	_ = windows.CloseHandle(windows.Handle(out))
	return c, nil
}

func (c *dllConsole) Fd() uintptr { return c.handle }

func (c *dllConsole) Resize(cols, rows int) error {
	result, _, _ := c.dll.resize.Call(c.handle, coord(cols, rows))
	return hresult(result)
}

func (c *dllConsole) Close() error {
	_, _, _ = c.dll.close.Call(c.handle)
	return nil
}

// coord is a COORD as it is passed by value.
func coord(cols, rows int) uintptr { return uintptr(cols | rows<<16) }

func hresult(result uintptr) error {
	if int32(result) < 0 {
		return fmt.Errorf("error %#x", uint32(result))
	}
	return nil
}
