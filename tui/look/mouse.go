package look

import tea "charm.land/bubbletea/v2"

// WheelRows returns how far a notch of the wheel scrolls; up is negative.
func WheelRows(msg tea.MouseWheelMsg) int {
	const notch = 3
	switch msg.Button {
	case tea.MouseWheelUp:
		return -notch
	case tea.MouseWheelDown:
		return notch
	}
	return 0
}
