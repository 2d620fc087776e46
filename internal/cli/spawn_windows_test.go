package cli

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"pullcept/internal/config"
	"pullcept/internal/disk"
)

const spawnVariable = "SPAWN_TEST_PART"

// loginLimits are those that OpenSSH puts on the job of a connection.
var loginLimits = windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{BasicLimitInformation: windows.JOBOBJECT_BASIC_LIMIT_INFORMATION{
	LimitFlags: windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK,
}}

func init() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	switch os.Getenv(spawnVariable) {
	case "login": // its exit closes the job, as a logout does
		job, err := windows.CreateJobObject(nil, nil)
		check(err)
		_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
			uintptr(unsafe.Pointer(&loginLimits)), uint32(unsafe.Sizeof(loginLimits)))
		check(err)
		check(windows.AssignProcessToJobObject(job, windows.CurrentProcess()))
		err = spawnHost(os.Args[0], os.Args[1:], append(os.Environ(), spawnVariable+"=host"), "", nil)
		check(err)
		os.Exit(0)
	case "host":
		conn, err := net.Dial("tcp", os.Args[1])
		check(err)
		_, _ = io.Copy(conn, conn)
		os.Exit(0)
	}
}

func TestTheHostSurvivesALogoutFromOpenSSH(t *testing.T) {
	t.Parallel()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	self, _ := os.Executable()
	login := exec.Command(self, listener.Addr().String())
	login.Env = append(os.Environ(), spawnVariable+"=login")
	if err := login.Run(); err != nil {
		t.Fatal(err)
	}

	_ = listener.SetDeadline(time.Now().Add(time.Minute))
	host, err := listener.Accept()
	if err != nil {
		t.Fatalf("the host is gone: %v", err)
	}
	defer host.Close()
	fmt.Fprintln(host, "alive")
	var echo string
	if _, err := fmt.Fscanln(host, &echo); echo != "alive" {
		t.Errorf("the host is gone: %v", err)
	}
}

func TestAfterGoRunTheHostRunsFromACopy(t *testing.T) {
	home := config.Home(filepath.Join(t.TempDir(), "home"))
	built := filepath.Join(t.TempDir(), "go-build123", "b001", "exe", "pullcept.exe")
	if err := disk.WriteFile(built, []byte("program")); err != nil {
		t.Fatal(err)
	}
	copied := hostProgram(built, home)
	if data, _ := os.ReadFile(copied); copied == built || string(data) != "program" {
		t.Errorf("%s holds %q", copied, data)
	}
	if installed := `C:\Tools\pullcept.exe`; hostProgram(installed, home) != installed {
		t.Error("an installed program was copied")
	}
}
