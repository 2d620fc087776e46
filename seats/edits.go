package seats

import "path/filepath"

// OnEdit has edited called, with an absolute path, for each file that a seat's CLI says
// it has changed. edited must not block.
func (m *Manager) OnEdit(edited func(seat *Seat, path string)) { m.edited.Store(&edited) }

// ReportEdits tells a link's seat that one of its CLI's tools has changed files. A
// relative path starts at the seat's folder, and an empty one is passed over.
func ReportEdits(l Link, paths ...string) {
	if l, ok := l.(interface{ Edited([]string) }); ok {
		l.Edited(paths)
	}
}

func (l link) Edited(paths []string) {
	edited := l.manager.edited.Load()
	for _, path := range paths {
		if edited == nil || path == "" {
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(l.Status().Dir, path)
		}
		(*edited)(l.Seat, path)
	}
}
