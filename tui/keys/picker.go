package keys

var pickerBindings = []Binding{}
