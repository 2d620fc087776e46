package vterm

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	// attributeJobList is PROC_THREAD_ATTRIBUTE_JOB_LIST. It makes joining a job
	// part of creating the process, so no crash of ours can fall between the two.
	attributeJobList = 0x0002000D
	// maxCommandLine is CreateProcess's limit in UTF-16 units, with the final NUL.
	maxCommandLine = 32767
	// killedCode is the exit code of a process ended with its job: 128+SIGKILL, as on Unix.
	killedCode = 137
)

// attachment is what a new process is joined to: pipes or a pseudo-console.
type attachment struct {
	attribute uintptr // with value and size, one entry for the attribute list
	value     unsafe.Pointer
	size      uintptr
	pipes     *[3]windows.Handle // input, output and error; nil on a pseudo-console
	// hangUp asks the processes to leave, without waiting, and may be repeated. Nil if there is no way to ask.
	hangUp func()
}

func startPiped(c Command, stdin, stdout, stderr *os.File) (*tree, error) {
	var pipes [3]windows.Handle
	for i, f := range []*os.File{stdin, stdout, stderr} {
		pipes[i] = windows.Handle(f.Fd())
		if err := windows.SetHandleInformation(pipes[i], windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT); err != nil {
			return nil, err
		}
	}
	// Naming the handles keeps the program from inheriting those of its neighbours.
	return startTree(c, attachment{
		attribute: windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
		value:     unsafe.Pointer(&pipes), size: unsafe.Sizeof(pipes), pipes: &pipes,
	})
}

// startTree starts c in a job object of its own. We hold the job's only handle,
// so Windows ends its processes when we die.
func startTree(c Command, a attachment) (*tree, error) {
	job, err := newJob(c.MayDetach)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	process, err := createProcess(c, a, job)
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, fmt.Errorf("start %s: %w", c.Path, err)
	}
	_ = windows.CloseHandle(process.Thread)

	wait := func() int {
		code := uint32(killedCode)
		_, _ = windows.WaitForSingleObject(process.Process, windows.INFINITE)
		_ = windows.GetExitCodeProcess(process.Process, &code)
		_ = windows.CloseHandle(process.Process)
		return int(code)
	}
	started := time.Now()
	end := func() {
		if a.hangUp != nil {
			defer a.hangUp()
			// A program whose console closes while it is still connecting shows an
			// error box, and one so young has nothing to save.
			if time.Since(started) > time.Second {
				a.hangUp()
				waitUntilEmpty(job, stopGrace)
			}
		}
		_ = windows.TerminateJobObject(job, killedCode) // closing the handle does the same
		waitUntilEmpty(job, killLimit)
		_ = windows.CloseHandle(job)
	}
	return newTree(int(process.ProcessId), wait, end), nil
}

func newJob(mayDetach bool) (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	var pin runtime.Pinner // the call takes a uintptr, which would not follow a moving stack
	pin.Pin(&limits)
	defer pin.Unpin()
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if mayDetach { // children stay out of the job, and those on the console end with it
		limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK | windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK
	}
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		_ = windows.CloseHandle(job)
		return 0, err
	}
	return job, nil
}

// waitUntilEmpty looks repeatedly, because Windows does not promise to deliver
// a job's notice that its last process has gone.
func waitUntilEmpty(job windows.Handle, limit time.Duration) {
	// JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
	var info struct {
		_      [4]int64  // times
		_      [2]uint32 // page faults, all processes
		active uint32
		_      uint32 // processes ended by a limit
	}
	var pin runtime.Pinner
	pin.Pin(&info)
	defer pin.Unpin()
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		err := windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)), nil)
		if err != nil || info.active == 0 {
			return
		}
	}
}

func createProcess(c Command, a attachment, job windows.Handle) (*windows.ProcessInformation, error) {
	l, err := newLaunch(c)
	if err != nil {
		return nil, err
	}
	program, programErr := windows.UTF16PtrFromString(l.program)
	line, lineErr := windows.UTF16FromString(l.line)
	env, envErr := environmentBlock(l.env)
	var dir *uint16
	if c.Dir != "" {
		dir, err = windows.UTF16PtrFromString(c.Dir)
	}
	if errors.Join(programErr, lineErr, envErr, err) != nil {
		return nil, errors.New("an argument or variable holds a NUL character")
	}
	if len(line) > maxCommandLine {
		return nil, fmt.Errorf("the command line is longer than the %d characters that Windows allows; pass long values as files", maxCommandLine-1)
	}

	attributes, err := windows.NewProcThreadAttributeList(2)
	if err != nil {
		return nil, err
	}
	defer attributes.Delete()
	if err := errors.Join(
		attributes.Update(attributeJobList, unsafe.Pointer(&job), unsafe.Sizeof(job)),
		attributes.Update(a.attribute, a.value, a.size),
	); err != nil {
		return nil, err
	}

	// On a pseudo-console the three handles are given as null. Otherwise a
	// program would get ours whenever ours are redirected, as the host's are.
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	startup.Flags = windows.STARTF_USESTDHANDLES
	flags := uint32(windows.CREATE_UNICODE_ENVIRONMENT | windows.EXTENDED_STARTUPINFO_PRESENT)
	if a.pipes != nil {
		startup.StdInput, startup.StdOutput, startup.StdErr = a.pipes[0], a.pipes[1], a.pipes[2]
		flags |= windows.CREATE_NO_WINDOW
	}
	var process windows.ProcessInformation
	err = windows.CreateProcess(program, &line[0], nil, nil, a.pipes != nil, flags, &env[0], dir, &startup.StartupInfo, &process)
	return &process, err
}

// environmentBlock lays env out as CreateProcess wants it: each name once,
// sorted without regard to case, each entry ended by a NUL and the whole by another.
func environmentBlock(env []string) ([]uint16, error) {
	if slices.ContainsFunc(env, func(entry string) bool { return strings.ContainsRune(entry, 0) }) {
		return nil, windows.ERROR_BAD_ENVIRONMENT
	}
	env = (&exec.Cmd{Env: env}).Environ() // drops repeats, and adds SYSTEMROOT, without which sockets fail
	name := func(entry string) string {
		name, _, _ := strings.Cut(entry, "=")
		return strings.ToUpper(name)
	}
	slices.SortStableFunc(env, func(a, b string) int { return strings.Compare(name(a), name(b)) })
	return utf16.Encode([]rune(strings.Join(env, "\x00") + "\x00\x00")), nil
}
