package mcpserver

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// usedParams are the members of params that this server's methods take.
var usedParams = []string{
	"_meta", "arguments", "capabilities", "clientInfo", "cursor", "name", "notifications", "protocolVersion", "requestId",
}

// message is one JSON-RPC message from a client.
type message struct {
	data json.RawMessage // for the library
	id   json.RawMessage
	tool string
	// oneWay is set for a notification or a response. Neither is ever answered, not even
	// with an error.
	oneWay bool
}

// readMessage drops what the library would refuse a usable request for: the byte order
// mark that PowerShell writes, and members that are repeated or unused. What is no JSON
// object is passed on, and the library says what is wrong with it.
func readMessage(data []byte) message {
	m := message{data: bytes.TrimPrefix(data, []byte("\ufeff"))}
	var members, params map[string]json.RawMessage
	if json.Unmarshal(m.data, &members) != nil || members == nil {
		return m
	}
	m.id = members["id"]
	hasID, hasMethod := m.id != nil && string(m.id) != "null", members["method"] != nil
	m.oneWay = hasID != hasMethod
	if json.Unmarshal(members["params"], &params) == nil {
		_ = json.Unmarshal(params["name"], &m.tool)
		members["params"] = only(params, usedParams...)
	}
	m.data = only(members, "jsonrpc", "id", "method", "params")
	return m
}

// only writes an object with none but the members named.
func only(members map[string]json.RawMessage, names ...string) json.RawMessage {
	maps.DeleteFunc(members, func(name string, _ json.RawMessage) bool { return !slices.Contains(names, name) })
	data, _ := json.Marshal(members) // they have just been decoded
	return data
}
