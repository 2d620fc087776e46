package i18n

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// literal returns the text of a string literal, or of a sum of them.
func literal(e ast.Expr) (string, bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(e.Value)
		return text, err == nil && e.Kind == token.STRING
	case *ast.BinaryExpr:
		left, okLeft := literal(e.X)
		right, okRight := literal(e.Y)
		return left + right, okLeft && okRight
	}
	return "", false
}

// sameInJapanese are the table headings that need no translation.
var sameInJapanese = map[string]bool{"": true, "ID": true, "PID": true}

// messagesOf returns the arguments of a call that are messages' ids.
func messagesOf(call *ast.CallExpr) []ast.Expr {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	pkg, _ := selector.X.(*ast.Ident)
	switch name := selector.Sel.Name; {
	case name == "T", pkg != nil && pkg.Name == "i18n" && (name == "Msg" || name == "Errorf"):
		return call.Args[:1]
	case name == "N" && len(call.Args) > 2:
		return call.Args[2:3]
	case name == "headings":
		return call.Args
	}
	return nil
}

// scan finds the messages in the product's source, with their places, and all
// of its string literals.
func scan(t *testing.T) (messages map[string]token.Position, literals map[string]bool) {
	t.Helper()
	messages, literals = map[string]token.Position{}, map[string]bool{}
	files := token.NewFileSet()
	err := filepath.WalkDir(filepath.Join("..", ".."), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if expr, ok := node.(ast.Expr); ok {
				if text, ok := literal(expr); ok {
					literals[text] = true
				}
			}
			if field, ok := node.(*ast.Field); ok && field.Tag != nil {
				tag, _ := literal(field.Tag)
				for _, key := range []string{"help", "group"} {
					if text := reflect.StructTag(tag).Get(key); text != "" {
						literals[text], messages[text] = true, files.Position(field.Pos())
					}
				}
			}
			if call, ok := node.(*ast.CallExpr); ok {
				for _, arg := range messagesOf(call) {
					if text, ok := literal(arg); ok && !sameInJapanese[text] {
						messages[text] = files.Position(call.Pos())
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return messages, literals
}

var verb = regexp.MustCompile(`%(?:\[\d+\])?[-+#0-9.]*(?:\[\d+\])?([a-zA-Z%])`)

func verbs(format string) []string {
	var found []string
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestEveryMessageHasItsJapanese(t *testing.T) {
	catalogue, err := readCatalogues()
	if err != nil {
		t.Fatal(err)
	}
	messages, literals := scan(t)
	for message, place := range messages {
		if catalogue[message] == "" {
			t.Errorf("%s: no translation of %q", place, message)
		}
	}
	for message, text := range catalogue {
		if !literals[message] {
			t.Errorf("nothing says %q", message)
		}
		if !slices.Equal(verbs(message), verbs(text)) {
			t.Errorf("%q and %q take different arguments", message, text)
		}
	}
}
