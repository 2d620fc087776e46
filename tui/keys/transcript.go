package keys

var transcriptBindings = []Binding{}
