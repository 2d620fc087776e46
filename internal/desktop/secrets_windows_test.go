package desktop

import (
	"fmt"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

func TestASecretSealedByTheDesktopAppOpens(t *testing.T) {
	blob := func(text string) *windows.DataBlob {
		return &windows.DataBlob{Size: uint32(len(text)), Data: &[]byte(text)[0]}
	}
	var out windows.DataBlob
	if err := windows.CryptProtectData(blob("合言葉"), nil, blob("pullcept/account-env/v1"), 0, nil, windows.CRYPTPROTECT_UI_FORBIDDEN, &out); err != nil {
		t.Fatal(err)
	}
	f := newFixture(t)
	f.bring(folder(t, map[string]string{"config.json": fmt.Sprintf(
		`{"accounts":[{"id":"a","name":"Ada","command":"claude","env":[{"name":"KEY","sealed":"dpapi:%x"}]}]}`, unsafe.Slice(out.Data, out.Size))}))
	f.equal(must(f.Config.Reveal(must(f.Config.Find("Ada")).Env)), []string{"KEY=合言葉"})
}
