package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"pullcept/internal/i18n"
)

// DecodeJSON is json.Unmarshal with a Mistake for its error.
func DecodeJSON(path string, text []byte, v any) error {
	err := json.Unmarshal(text, v)
	var syntax *json.SyntaxError
	var wrongType *json.UnmarshalTypeError
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return &Mistake{File: path, Err: i18n.Errorf("the file is empty")}
	case errors.As(err, &syntax):
		return &Mistake{File: path, Line: lineAt(text, int(syntax.Offset)-1),
			Err: i18n.Errorf("%w; JSON allows no comments and no comma after the last item, and a backslash is written twice", err)}
	case errors.As(err, &wrongType):
		return &Mistake{File: path, Line: lineAt(text, int(wrongType.Offset)), Key: wrongType.Field,
			Err: errWrongType}
	}
	return err
}

// object is a JSON object whose values are carried along unread.
type object = map[string]json.RawMessage

// asObject returns an empty object for anything that is not one.
func asObject(text []byte) object {
	var o object
	if json.Unmarshal(text, &o) != nil || o == nil {
		return object{}
	}
	return o
}

// setField replaces a field in whatever letter case it was written, since the
// reader takes any.
func setField(o object, key string, value any) {
	maps.DeleteFunc(o, func(k string, _ json.RawMessage) bool { return strings.EqualFold(k, key) })
	o[key] = encodeJSON(value)
}

// encodeJSON is for strings, numbers and objects that were parsed, which cannot fail.
func encodeJSON(v any) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	_ = enc.Encode(v)
	return b.Bytes()
}
