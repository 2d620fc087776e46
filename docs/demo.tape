# Records docs/demo.gif. From the repository's root: vhs docs/demo.tape
# pullcept, Claude Code and Codex are the real ones; the models are scripted.
Output docs/demo.gif
Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 13
Set Width 1280
Set Height 580
Set Padding 8
Set Framerate 10
Set CursorBlink false
Set TypingSpeed 55ms
Set WaitTimeout 45s

Hide
Type "go run ./internal/e2e/demo"
Enter
Wait+Screen@5m /Write to everyone/
Sleep 1s
# Fold the list of topics: there is only one.
Ctrl+Q
Type "t"
Ctrl+Q
Type "t"
Sleep 3s
Show

Sleep 1s
Type "@"
Sleep 900ms
Tab
Type "the checkout total is off by a cent. Why?"
Sleep 500ms
Enter

# Ada asks to run a command: go to the request, and allow it once.
Wait+Screen /asks to use/
Sleep 2s
Ctrl+Q
Type "a"
Sleep 1.2s
Type "y"

Wait+Screen /matches the invoice/
Sleep 3s
Type "Thanks, both. Ship it."
Sleep 300ms
Enter
Sleep 4s

Hide
Ctrl+Q
Type "d"
Wait
