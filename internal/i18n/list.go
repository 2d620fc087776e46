package i18n

import (
	"fmt"
	"slices"
)

// FirstFew bounds a list for a message. A last item stands for what is left out, and
// gives the length of the whole in a way that needs no translation.
func FirstFew(list []string, most int) []string {
	if len(list) <= most {
		return list
	}
	return append(slices.Clip(list[:most]), fmt.Sprintf("… (%d)", len(list)))
}
