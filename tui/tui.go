// Package tui is what a person sees and presses. Run serves one terminal from
// inside the host; the parts of the screen are its subpackages.
package tui
