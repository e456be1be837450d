package wrap

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// object is a JSON object with its layout and comments. One that is not there has no members.
type object struct{ *hujson.Object }

func text(v hujson.Value) string {
	if literal, ok := v.Value.(hujson.Literal); ok && literal.Kind() == '"' {
		return literal.String()
	}
	return ""
}

func literals(words []string) (values []hujson.ValueTrimmed) {
	for _, word := range words {
		values = append(values, hujson.String(word))
	}
	return values
}

func (o object) keys() (keys []string) {
	if o.Object == nil {
		return nil
	}
	for _, m := range o.Members {
		keys = append(keys, text(m.Name))
	}
	return keys
}

// checkKeys refuses a key that is there twice: clients differ in which they read.
func (o object) checkKeys() error {
	keys := o.keys()
	for i, key := range keys {
		if slices.Index(keys, key) < i {
			return fmt.Errorf("%q is there twice", key)
		}
	}
	return nil
}

func (o object) member(key string) *hujson.ObjectMember {
	if i := slices.Index(o.keys(), key); i >= 0 {
		return &o.Members[i]
	}
	return nil
}

func (o object) value(key string) hujson.Value {
	if m := o.member(key); m != nil {
		return m.Value
	}
	return hujson.Value{}
}

func (o object) text(key string) string { return text(o.value(key)) }

func (o object) child(key string) object {
	inner, _ := o.value(key).Value.(*hujson.Object)
	return object{inner}
}

func (o object) array(key string) *hujson.Array {
	inner, _ := o.value(key).Value.(*hujson.Array)
	return inner
}

// at returns every object at the end of a path, in which * is any key.
func (o object) at(path []string) (found []object) {
	if len(path) == 0 {
		return []object{o}
	}
	for _, m := range o.Members {
		if inner, ok := m.Value.Value.(*hujson.Object); ok && (path[0] == "*" || path[0] == text(m.Name)) {
			found = append(found, object{inner}.at(path[1:])...)
		}
	}
	return found
}

func (o object) rename(key, to string) {
	if m := o.member(key); m != nil {
		m.Name.Value = hujson.String(to)
	}
}

// addArgs puts an empty list of arguments after the command.
func (o object) addArgs() *hujson.Array {
	args := &hujson.Array{}
	o.addAfter("command", "args", args)
	return args
}

func (o object) addAfter(earlier, key string, value hujson.ValueTrimmed) {
	i := slices.Index(o.keys(), earlier)
	before := &o.Members[i]
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: gapLike(before.Name.BeforeExtra), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value, AfterExtra: before.Value.AfterExtra},
	}
	before.Value.AfterExtra = nil // On a last member it stands for a trailing comma.
	o.Members = slices.Insert(o.Members, i+1, added)
}

func (o object) addFirst(key string, value hujson.ValueTrimmed) {
	added := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	}
	if len(o.Members) > 0 {
		added.Name.BeforeExtra = gapLike(o.Members[0].Name.BeforeExtra)
	}
	o.Members = slices.Insert(o.Members, 0, added)
}

func (o object) remove(key string) {
	i := slices.Index(o.keys(), key)
	if i > 0 {
		o.Members[i-1].Value.AfterExtra = o.Members[i].Value.AfterExtra
	}
	o.Members = slices.Delete(o.Members, i, i+1)
}

// gapLike returns what puts an item on a line of its own, if before does, or else a space.
func gapLike(before hujson.Extra) hujson.Extra {
	start := bytes.LastIndexAny(before, "\r\n")
	if start < 0 || len(bytes.TrimSpace(before[start:])) > 0 {
		return hujson.Extra(" ")
	}
	if bytes.HasSuffix(before[:start+1], []byte("\r\n")) {
		start--
	}
	return before[start:]
}

// prepend puts values at the start of a list, laid out like its first item.
func prepend(list *hujson.Array, values []hujson.ValueTrimmed) {
	var lead hujson.Extra
	if len(list.Elements) > 0 {
		lead = list.Elements[0].BeforeExtra
		list.Elements[0].BeforeExtra = gapLike(lead)
	}
	for _, value := range slices.Backward(values) {
		list.Elements = slices.Insert(list.Elements, 0, hujson.Value{BeforeExtra: gapLike(lead), Value: value})
	}
	list.Elements[0].BeforeExtra = lead
}

// dropFirst undoes prepend.
func dropFirst(list *hujson.Array, n int) {
	lead := list.Elements[0].BeforeExtra
	if list.Elements = list.Elements[n:]; len(list.Elements) > 0 {
		list.Elements[0].BeforeExtra = lead
	}
}
