package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type servedTool struct {
	*mcp.Tool
	handler mcp.ToolHandler
}

// schema describes a tool's arguments. One that the library infers from a struct has
// lists of types, and forbids the arguments that we ignore.
type schema struct {
	Type       string              `json:"type"`
	Properties map[string]property `json:"properties"`
	Required   []string            `json:"required"`
}

type property struct {
	Type        string    `json:"type"`
	Description string    `json:"description,omitempty"`
	Enum        []string  `json:"enum,omitempty"`
	Items       *property `json:"items,omitempty"`
}

// A trait is one of a tool's arguments, or a hint of its effect.
type trait interface {
	addTo(*schema, *mcp.ToolAnnotations)
}

type argument struct {
	name string
	property
	required bool
}

func (a argument) addTo(s *schema, _ *mcp.ToolAnnotations) {
	if s.Properties[a.name] = a.property; a.required {
		s.Required = append(s.Required, a.name)
	}
}

func text(name, about string, oneOf ...string) argument {
	return argument{name: name, property: property{Type: "string", Description: about, Enum: oneOf}}
}

func texts(name, about string) argument {
	return argument{name: name, property: property{Type: "array", Description: about, Items: &property{Type: "string"}}}
}

func integer(name, about string) argument {
	return argument{name: name, property: property{Type: "integer", Description: about}}
}

func required(a argument) argument {
	a.required = true
	return a
}

type effect int

const (
	reads        effect = iota
	destroysOnce        // and a repeat does no more
)

func (e effect) addTo(_ *schema, hints *mcp.ToolAnnotations) {
	hints.ReadOnlyHint, hints.DestructiveHint, hints.IdempotentHint = e == reads, new(e == destroysOnce), e == destroysOnce
}

// tool declares a tool whose arguments are an A. Its error is shown to the model.
func tool[A any](name, about string, run func(context.Context, call, A) (string, error), traits ...trait) servedTool {
	input := &schema{Type: "object", Properties: map[string]property{}, Required: []string{}}
	hints := &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	for _, t := range traits {
		t.addTo(input, hints)
	}
	return servedTool{
		Tool: &mcp.Tool{Name: name, Description: about, InputSchema: input, Annotations: hints},
		handler: func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			c := callOf(ctx)
			if !c.calls.Allow() {
				return result(fmt.Sprintf("Nothing was done: you are over the limit of %d calls a second. Slow down.", callsPerSecond), true), nil
			}
			var args A
			if given := r.Params.Arguments; len(given) > 0 {
				if err := json.Unmarshal(given, &args); err != nil {
					return result(fmt.Sprint("Nothing was done: the arguments do not fit the tool's schema: ", err), true), nil
				}
			}
			said, err := run(c.ctx, c.call, args)
			if err != nil {
				return result(err.Error(), true), nil
			}
			return result(said, false), nil
		},
	}
}

func result(said string, failed bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: said}}, IsError: failed}
}
