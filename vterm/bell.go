package vterm

// Bells returns how often the program has rung the bell, as in [Screen.Bells],
// for a reader that does not want the screen.
func (e *Emulator) Bells() uint64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.bells
}
