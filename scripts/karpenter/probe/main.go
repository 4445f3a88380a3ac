// Asks a release's own code what no document states. It reads a Question on standard input, and prints the answer.
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"

	aws "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	core "sigs.k8s.io/karpenter/pkg/apis/v1"
)

type Question struct {
	Objects  []json.RawMessage
	Kubelets []json.RawMessage
}

// Set by kubelet.go, which is built only for the releases that check the kubelet's configuration themselves.
var answerKubelets = func(kubelets []json.RawMessage, answer map[string]any) {}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// The API server stores an object with its keys sorted, and a hash of text would see their order.
func decode(text json.RawMessage, into any) {
	var value any
	must(json.Unmarshal(text, &value))
	sorted, err := json.Marshal(value)
	must(err)
	must(json.Unmarshal(sorted, into))
}

func hash(text json.RawMessage) string {
	var header struct{ Kind string }
	decode(text, &header)
	var object any = &aws.EC2NodeClass{}
	if header.Kind == "NodePool" {
		object = &core.NodePool{}
	}
	decode(text, object)
	// A class's Hash takes the cluster's CA bundle in some releases.
	method := reflect.ValueOf(object).MethodByName("Hash")
	arguments := []reflect.Value{}
	for i := range method.Type().NumIn() {
		arguments = append(arguments, reflect.Zero(method.Type().In(i)))
	}
	return method.Call(arguments)[0].String()
}

func main() {
	var question Question
	must(json.NewDecoder(os.Stdin).Decode(&question))
	hashes := []string{}
	for _, object := range question.Objects {
		hashes = append(hashes, hash(object))
	}
	answer := map[string]any{
		"hashes":       hashes,
		"hashVersions": []string{"NodePool " + core.NodePoolHashVersion, "EC2NodeClass " + aws.EC2NodeClassHashVersion},
		"labels":       sets.List(core.WellKnownLabels),
	}
	answerKubelets(question.Kubelets, answer)
	must(json.NewEncoder(os.Stdout).Encode(answer))
}
