package push

import (
	"strings"
	"testing"
)

func TestAQRCodeHasALightMarginAboveAndBelow(t *testing.T) {
	rows := QRCode("http://127.0.0.1/pullcept-topic")
	for _, row := range []string{rows[0], rows[1], rows[len(rows)-2], rows[len(rows)-1]} {
		if strings.Trim(row, "█") != "" {
			t.Errorf("the margin has the row %q", row)
		}
	}
}
