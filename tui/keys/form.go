package keys

var formBindings = []Binding{}
