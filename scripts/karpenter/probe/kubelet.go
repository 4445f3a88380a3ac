package main

import (
	"encoding/json"
	"reflect"
	"strings"

	aws "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	kubelet "k8s.io/kubelet/config/v1beta1"
)

// Records the Go type at each path. A type that decodes itself, such as Duration, goes by its name.
func describe(t reflect.Type, path string, types map[string]string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		types[path] = t.Name()
		return
	}
	types[path] = t.Kind().String()
	switch t.Kind() {
	case reflect.Slice:
		describe(t.Elem(), path+"[]", types)
	case reflect.Map:
		describe(t.Elem(), path+".*", types)
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				describe(field.Type, path+"."+name, types)
			}
		}
	}
}

func init() {
	answerKubelets = func(kubelets []json.RawMessage, answer map[string]any) {
		types := map[string]string{}
		describe(reflect.TypeFor[kubelet.KubeletConfiguration](), "", types)
		valid := []bool{}
		for _, text := range kubelets {
			var configuration aws.KubeletConfiguration
			decode(text, &configuration)
			_, err := aws.ParseKubeletConfig(configuration)
			valid = append(valid, err == nil && len(aws.ValidateKubeletConfig(configuration)) == 0)
		}
		answer["kubeletTypes"] = types
		answer["validKubelets"] = valid
	}
}
