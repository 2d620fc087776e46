package e2e

import (
	"fmt"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processes lists those that run and that we may look at, by id.
func processes(t testing.TB) map[int]process {
	t.Helper()
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	check(t, err)
	defer func() { _ = windows.CloseHandle(snapshot) }()
	all := map[int]process{}
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err := windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		name := windows.UTF16ToString(entry.ExeFile[:])
		isDesktop := name == "explorer.exe" // Wine starts it as a child of the first program that needs it
		if started, ok := startTime(entry.ProcessID); ok && !isDesktop {
			all[int(entry.ProcessID)] = process{parent: int(entry.ParentProcessID), started: started, name: name}
		}
	}
	// Windows keeps a parent's id after its end, when a younger process may have it.
	for pid, p := range all {
		if all[p.parent].started > p.started {
			p.parent = 0
			all[pid] = p
		}
	}
	return all
}

func startTime(pid uint32) (string, bool) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return "", false
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var created, exited, kernel, user windows.Filetime
	err = windows.GetProcessTimes(handle, &created, &exited, &kernel, &user)
	return fmt.Sprintf("%020d", created.Nanoseconds()), err == nil
}
