# Records docs/demo.gif. From the repository's root, on a quiet machine (a busy one drops frames):
#   vhs docs/demo.tape && gifsicle --batch -O3 --colors 128 --lossy=70 docs/demo.gif
# It plays guides/walkthrough.md. pullcept and the CLIs are the real ones; the models are scripted.
Output docs/demo.gif
Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 13
Set Width 1200
Set Height 660
Set Padding 8
Set Framerate 5
Set PlaybackSpeed 0.8
Set CursorBlink false
Set TypingSpeed 30ms
Set WaitTimeout 2m

Hide
Type "go run ./internal/e2e/demo"
Enter
Wait+Screen@10m /~.greet \$/
Type "pullcept"
Enter
Wait+Screen /seat the team/
Ctrl+Q
Type "S"
Wait+Screen /trust it, and seat the team/
Type "y"
Wait+Screen /(?s)Lin.{1,6}idle.*Ada.{1,6}idle.*Cody.{1,6}idle/
# Fold the list of topics: there is only one.
Ctrl+Q
Type "t"
Ctrl+Q
Type "t"
Sleep 3s
Show

# The request.
Sleep 500ms
Type "@Lin let greet.js take a name, with a test."
Sleep 400ms
Enter

# The agents work, and ask for permission.
Wait+Screen /Ada asks to use Edit/
Sleep 700ms
Ctrl+Q
Type "a"
Wait+Screen /y once/
Sleep 700ms
Type "y"
Wait+Screen /Ada asks to use Write/
Ctrl+Q
Type "a"
Wait+Screen /y once/
Type "y"
Wait+Screen /Cody asks to use/
Ctrl+Q
Type "a"
Wait+Screen /y once/
Type "y"
Wait+Screen /Ada finished task 1/
Sleep 2s

# The review.
Ctrl+Q
Type "a"
Wait+Screen /2 files/
Sleep 1.5s
Type "nc"
Type "Trim the spaces around the name."
Enter
Sleep 1.2s
Type "S"
Wait+Screen /Sent your comments/
Type "q"
Wait+Screen /Ada asks to use Edit/
Ctrl+Q
Type "a"
Wait+Screen /y once/
Sleep 700ms
Type "y"
Wait+Screen /Trimmed/
Sleep 1s

# The landing.
Ctrl+Q
Type "M"
Wait+Screen /2 commits to land/
Sleep 2s
Type "y"
Wait+Screen /It is on main/
Sleep 4s

Hide
Ctrl+Q
Type "d"
Wait+Screen /Detached/
Type "exit"
Enter
Wait
