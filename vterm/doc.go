// Package vterm runs a program in a terminal that exists only in memory.
//
// Output takes this path:
//
//	PTY → parser → Emulator (cursor, modes, answers) → buffer → grid (vt10x)
//	                                                     └───→ history
//
// The parser and the Emulator are a front end to vt10x, which stores and edits
// the cells but knows nothing of wide characters, scrollback or the sequences
// of the last fifteen years. Readers never see any of that state. They take a
// [Screen], an immutable value that is cheap to make and is drawn with no lock
// held, so a slow viewer cannot hold up the program.
//
// Input goes the other way: the Encode methods turn a key, a paste or a mouse
// event into the bytes that the program asked for, and [Terminal.Write] queues
// them.
package vterm
