package vterm

import "golang.org/x/sys/windows"

const firstWindows11Build = 22000

func localConsole([]string) Console {
	if windows.RtlGetVersion().BuildNumber < firstWindows11Build {
		return Windows10
	}
	return Windows11
}
