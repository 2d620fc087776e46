package push

import (
	"strings"

	"github.com/skip2/go-qrcode"
)

// QRCode draws text as a QR code, in rows of half blocks that stand for its light
// squares. Show them white on black. It returns none for a text that is too long.
func QRCode(text string) []string {
	code, err := qrcode.New(text, qrcode.Low)
	if err != nil {
		return nil
	}
	rows := strings.Split(strings.TrimSuffix(code.ToSmallString(false), "\n"), "\n")
	// A code is an odd number of squares high. The unused half of its last row would
	// be a black stripe on a light terminal, so it joins the light margin.
	rows[len(rows)-1] = rows[0]
	return rows
}
