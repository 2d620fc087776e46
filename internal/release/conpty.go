package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// Microsoft publishes its newer console inside its npm package node-pty.
const (
	conptyPackage = "node-pty@1.1.0"
	conptySHA256  = "c7517f19083ddcb05f276904680eb2b11a6b5ecab778b8e4e5685a6d645b3f60"
	conptyFolder  = "package/third_party/conpty/1.23.251008001/"

	conptyNotice = "conpty.dll and OpenConsole.exe are Microsoft's, from the Windows Terminal project.\n" +
		"Copyright (c) Microsoft Corporation. They are under the MIT licence, and are taken\n" +
		"unchanged from the npm package " + conptyPackage + ", whose licence follows.\n\n"
)

// writeConpty puts the console and its notice into dir/windows_ARCH.
func writeConpty(dir string) error {
	archive, err := npmPack(conptyPackage)
	if err != nil {
		return err
	}
	files, err := unpack(archive, conptySHA256)
	if err != nil {
		return fmt.Errorf("%s: %w", conptyPackage, err)
	}
	for arch, folder := range map[string]string{"amd64": "win10-x64/", "arm64": "win10-arm64/"} {
		target := filepath.Join(dir, "windows_"+arch)
		if err := errors.Join(
			os.MkdirAll(target, 0o755),
			os.WriteFile(filepath.Join(target, "conpty.dll"), files[conptyFolder+folder+"conpty.dll"], 0o644),
			os.WriteFile(filepath.Join(target, "OpenConsole.exe"), files[conptyFolder+folder+"OpenConsole.exe"], 0o644),
			os.WriteFile(filepath.Join(target, "CONPTY-NOTICE.txt"), append([]byte(conptyNotice), files["package/LICENSE"]...), 0o644),
		); err != nil {
			return err
		}
	}
	return nil
}

// npmPack returns the archive of an npm package.
func npmPack(spec string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "pullcept-release-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	cmd := exec.Command("npm", "pack", "--loglevel=error", "--prefer-offline", "--ignore-scripts", spec)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	name, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return os.ReadFile(filepath.Join(dir, string(bytes.TrimSpace(name))))
}

// unpack returns the files of a .tgz by path, if it has the given checksum.
func unpack(archive []byte, wantSum string) (map[string][]byte, error) {
	if sum := fmt.Sprintf("%x", sha256.Sum256(archive)); sum != wantSum {
		return nil, fmt.Errorf("its SHA-256 is %s, not the pinned %s", sum, wantSum)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		files[header.Name], err = io.ReadAll(entries)
		if err != nil {
			return nil, err
		}
	}
}
