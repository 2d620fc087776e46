//go:build unix

package vterm

import "errors"

func localConsole([]string) Console { return PassThrough }

func shippedConsoleError([]string) error { return errors.ErrUnsupported }
