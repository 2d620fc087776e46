package gemini

import (
	"encoding/binary"
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// link makes no symbolic link, since that takes a right that most users lack.
func link(target, path string, isDir bool) error {
	if !isDir {
		return os.Link(target, path)
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	if err := makeJunction(path, target); err != nil {
		return errors.Join(&os.LinkError{Op: "junction", Old: target, New: path, Err: err}, os.Remove(path))
	}
	return nil
}

// makeJunction turns the empty folder dir into a junction.
func makeJunction(dir, target string) error {
	name, err := windows.UTF16FromString(`\??\` + target)
	if err != nil {
		return err
	}
	// A REPARSE_DATA_BUFFER for a mount point: the length of its data, a reserved
	// word, where the substitute name is, where the (empty) print name is, and both.
	size := uint16(2 * len(name))
	words := append([]uint16{8 + size + 2, 0, 0, size - 2, size, 0}, append(name, 0)...)
	data, err := binary.Append(binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT), binary.LittleEndian, words)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(dir, os.O_WRONLY|windows.O_FILE_FLAG_BACKUP_SEMANTICS|windows.O_FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	var returned uint32
	return windows.DeviceIoControl(windows.Handle(file.Fd()), windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, &returned, nil)
}
