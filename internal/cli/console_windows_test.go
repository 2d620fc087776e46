package cli

import (
	"testing"

	xwindows "github.com/charmbracelet/x/windows"
)

func TestOnlyKeysThatTypeAreRead(t *testing.T) {
	for key, want := range map[xwindows.KeyEventRecord]bool{
		{KeyDown: true, Char: 'a'}:                           true,
		{KeyDown: true, VirtualKeyCode: xwindows.VK_CAPITAL}: false,
		{Char: 'a'}: false,
		{KeyDown: true, VirtualKeyCode: '2', ControlKeyState: xwindows.LEFT_CTRL_PRESSED}: true, // Ctrl+Space
		{KeyDown: true, VirtualKeyCode: xwindows.VK_SHIFT}:                                false,
		{KeyDown: true, VirtualKeyCode: 0xdc, VirtualScanCode: 0x29}:                      false, // a dead key
		{VirtualKeyCode: xwindows.VK_MENU, Char: 'é'}:                                     true,
	} {
		if typesCharacter(key) != want {
			t.Errorf("%+v: want %v", key, want)
		}
	}
}
