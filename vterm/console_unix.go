//go:build unix

package vterm

func localConsole([]string) Console { return PassThrough }
