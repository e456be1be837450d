package upstream

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Schema is what a tool's input schema says about HTTP: MCP 2026 repeats some arguments in headers.
// The SDK adds them only for its own client. Anyone else puts the schema in the request's Extra.
type Schema struct {
	Header     string            `json:"x-mcp-header"`
	Properties map[string]Schema `json:"properties"`
}

// paramsKey carries a request's headers through the SDK, which has no other way to them.
type paramsKey struct{}

func withParamHeaders(ctx context.Context, request *jsonrpc.Request) context.Context {
	schema, ok := request.Extra.(Schema)
	if !ok {
		return ctx
	}
	var params struct {
		Arguments any `json:"arguments"`
	}
	decoder := json.NewDecoder(bytes.NewReader(request.Params))
	decoder.UseNumber()
	_ = decoder.Decode(&params) // The server says what is wrong with them.
	headers := http.Header{}
	schema.addHeaders(headers, params.Arguments)
	return context.WithValue(ctx, paramsKey{}, headers)
}

func paramHeaders(ctx context.Context) http.Header {
	headers, _ := ctx.Value(paramsKey{}).(http.Header)
	return headers
}

func (s Schema) addHeaders(to http.Header, value any) {
	switch v := value.(type) {
	case map[string]any:
		for name, property := range s.Properties {
			property.addHeaders(to, v[name])
		}
	case string, bool, json.Number:
		if s.Header != "" {
			to.Set("Mcp-Param-"+s.Header, headerValue(fmt.Sprint(v)))
		}
	}
}

func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if isASCII && text == strings.TrimSpace(text) && !strings.HasPrefix(text, prefix) {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}
