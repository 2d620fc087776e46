package keys

var composerBindings = []Binding{}
