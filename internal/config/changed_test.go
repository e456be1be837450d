package config

import (
	"reflect"
	"slices"
	"testing"
)

func TestChangedNamesEveryFieldByItsSetting(t *testing.T) {
	var before, after Config
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch {
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				fill(v.Field(i))
			}
		case v.Kind() == reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		case v.Kind() == reflect.Map:
			v.Set(reflect.MakeMap(v.Type()))
		case v.Kind() == reflect.String:
			v.SetString("x")
		case v.Kind() == reflect.Bool:
			v.SetBool(true)
		default:
			v.Set(reflect.ValueOf(1).Convert(v.Type()))
		}
	}
	fill(reflect.ValueOf(&after).Elem())
	after.AllPlatforms = nil // Their settings come with their descriptors.

	equal(t, len(Changed(after, after)), 0)
	changed := Changed(before, after)
	equal(t, slices.Contains(changed, "card.ttl") && slices.Contains(changed, "judge.api_key"), true)
	for _, key := range changed {
		if !slices.ContainsFunc(newLoader(nil, nil).settings, func(s setting) bool { return s.key == key }) {
			t.Errorf("%s is no setting: add it to fieldKeys", key)
		}
	}
}
