package i18n

// Worded is an error that has been put into each language, so that it can be sent to
// another process.
type Worded struct{ English, Japanese string }

// Word words an error in each language.
func Word(err error) Worded { return Worded{err.Error(), New(Japanese).Error(err)} }

func (w Worded) Error() string { return w.English }
