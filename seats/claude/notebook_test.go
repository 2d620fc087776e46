package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pullcept/hooks"
)

func TestANotebookEditIsShownAsTheDiffOfItsCell(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.ipynb")
	if err := os.WriteFile(path, []byte(`{"cells":[{"id":"a1","source":["x = 1\n","x"]},{"source":"old"}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for fields, want := range map[string]string{
		`"cell_id":"a1","new_source":"x = 2\nx"`:                     "@@ replace a1 @@\n@@ -1,2 +1,2 @@\n-x = 1\n+x = 2\n x\n",
		`"cell_id":"cell-1","new_source":"","edit_mode":"delete"`:    "@@ delete cell-1 @@\n@@ -1 +0,0 @@\n-old\n",
		`"new_source":"new","cell_type":"code","edit_mode":"insert"`: "@@ insert at the start @@ code\n@@ -0,0 +1 @@\n+new\n",
		`"cell_id":"gone","new_source":"x"`:                          "",
		`"cell_id":"a1","new_source":"x","run":true`:                 "",
	} {
		var got string
		if card, _ := describe(hooks.Event{Tool: "NotebookEdit", ToolInput: fmt.Appendf(nil, `{"notebook_path":%q,%s}`, path, fields)}); card.Patch != nil {
			got = card.Patch.Files[0].Hunks
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}
