package kubernetes

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/rpc"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/tunnel"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

const (
	testNamespace = "chaos"
	testPatience  = 100 * time.Millisecond
)

func core(resource string) schema.GroupVersionResource {
	return corev1.SchemeGroupVersion.WithResource(resource)
}

// fakeCluster is client-go's fake, with a Job controller that starts each index once, and an agent in every pod. When
// the test ends, it checks that the printed Role allows all that was asked of it.
type fakeCluster struct {
	*fake.FakeDynamicClient
	t  *testing.T
	ns *Namespace
	// denied holds rights, as "verb resource". admit refuses pods. schedule changes a pod before it appears.
	denied   []string
	admit    func(corev1.Pod) error
	schedule func(pod *corev1.Pod) (appears bool)

	mu     sync.Mutex
	jobs   []batchv1.Job
	agents map[string]*fakeAgent
	made   int
}

func newFakeCluster(t *testing.T) *fakeCluster {
	lists := map[schema.GroupVersionResource]string{
		core("pods"): "PodList", core("events"): "EventList", core("resourcequotas"): "ResourceQuotaList",
	}
	f := &fakeCluster{
		FakeDynamicClient: fake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), lists),
		t:                 t, agents: map[string]*fakeAgent{},
		admit:    func(corev1.Pod) error { return nil },
		schedule: func(*corev1.Pod) bool { return true },
	}
	f.PrependReactor("create", "*", f.create)
	f.ns = &Namespace{
		client: &kubeapi.Client{API: f, Stream: f.stream, Context: "test", Namespace: testNamespace},
		target: Target{Repository: DefaultRepository, PendingTimeout: testPatience},
	}
	f.ns.agents.zips = emptyZips()
	t.Cleanup(f.checkRole)
	return f
}

// emptyZips spare the tests from compiling the agent.
func emptyZips() map[string][]byte {
	var empty bytes.Buffer
	_ = zip.NewWriter(&empty).Close()
	return map[string][]byte{"arm64": empty.Bytes()}
}

func (f *fakeCluster) checkRole() {
	for _, a := range f.Actions() {
		resource := a.GetResource()
		allows := func(r kubeapi.Rule) bool {
			return r.Group == resource.Group && r.Resource == resource.Resource && slices.Contains(r.Verbs, a.GetVerb())
		}
		if resource.Resource != "selfsubjectaccessreviews" && // open to every user
			(a.GetNamespace() != testNamespace || !slices.ContainsFunc(kubeapi.Rules(), allows)) {
			f.t.Errorf("the Role does not allow %s of %s in %q", a.GetVerb(), resource.Resource, a.GetNamespace())
		}
	}
}

func decode[T any](object runtime.Object) (typed T) {
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.(*unstructured.Unstructured).Object, &typed)
	return typed
}

func (f *fakeCluster) create(action clienttesting.Action) (bool, runtime.Object, error) {
	object := action.(clienttesting.CreateAction).GetObject().(*unstructured.Unstructured)
	switch action.GetResource().Resource {
	case "selfsubjectaccessreviews":
		asked, _, _ := unstructured.NestedStringMap(object.Object, "spec", "resourceAttributes")
		right := strings.TrimSuffix(asked["verb"]+" "+asked["resource"]+"/"+asked["subresource"], "/")
		allowed := !slices.Contains(f.denied, right)
		return true, object, unstructured.SetNestedField(object.Object, allowed, "status", "allowed")
	case "pods":
		if !slices.Equal(action.(clienttesting.CreateActionImpl).CreateOptions.DryRun, []string{metav1.DryRunAll}) {
			f.t.Error("a pod was made that no Job owns")
		}
		return true, object, f.admit(decode[corev1.Pod](object))
	case "jobs":
		job := decode[batchv1.Job](object)
		f.mu.Lock()
		f.jobs = append(f.jobs, job)
		f.mu.Unlock()
		for index := range int(*job.Spec.Completions) {
			f.addPod(job, index)
		}
	}
	return false, nil, nil
}

// addPod puts the first pods on node-0, and every fourth on node-1.
func (f *fakeCluster) addPod(job batchv1.Job, index int) {
	f.mu.Lock()
	f.made++
	number := f.made
	f.mu.Unlock()
	pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.Name = fmt.Sprint("pod-", number)
	pod.Annotations = map[string]string{batchv1.JobCompletionIndexAnnotation: fmt.Sprint(index)}
	pod.Spec.NodeName = fmt.Sprint("node-", number%4/3)
	pod.Status.PodIPs = []corev1.PodIP{{IP: "fd00::1"}, {IP: fmt.Sprint("10.0.0.", number)}}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: c.Name, ImageID: "id-of-" + c.Image,
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		})
	}
	if f.schedule(pod) {
		f.add("pods", "Pod", pod)
	}
}

func (f *fakeCluster) add(resource, kind string, object any) {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	untyped := &unstructured.Unstructured{Object: fields}
	untyped.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
	untyped.SetNamespace(testNamespace)
	if err := f.Tracker().Create(core(resource), untyped, testNamespace); err != nil {
		f.t.Error(err)
	}
}

func (f *fakeCluster) deletePod(name string) {
	if err := f.Tracker().Delete(core("pods"), testNamespace, name); err != nil {
		f.t.Error(err)
	}
}

// changes lists what was made and deleted, as "verb resource".
func (f *fakeCluster) changes() (changes []string) {
	for _, a := range f.Actions() {
		name := a.GetResource().Resource
		if a.GetVerb() == "delete" || a.GetVerb() == "create" && name != "pods" && name != "selfsubjectaccessreviews" {
			changes = append(changes, a.GetVerb()+" "+name)
		}
	}
	return changes
}

func (f *fakeCluster) agent(pod string) *fakeAgent {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.agents[pod]
}

func (f *fakeCluster) stream(ctx context.Context, s kubeapi.Streams) error {
	if s.Command == nil {
		_, _ = s.Stdin.Read(make([]byte, 1))
		_, _ = io.WriteString(s.Stdout, "aarch64\n")
		_, err := s.Stdin.Read(make([]byte, 1<<10))
		return err
	}
	ctx, cut := context.WithCancel(ctx)
	defer cut()
	a := &fakeAgent{cut: cut, signals: make(chan string, 2), files: protocol.Files{}}
	f.mu.Lock()
	f.agents[s.Pod] = a
	f.mu.Unlock()
	session, err := tunnel.Accept(standardStreams{io.NopCloser(s.Stdin), s.Stdout})
	if err != nil {
		return err
	}
	server := rpc.NewServer()
	_ = server.RegisterName(protocol.Service, a)
	go server.ServeConn(session.Calls)
	<-ctx.Done()
	return ctx.Err()
}

type standardStreams struct {
	io.ReadCloser
	io.Writer
}

// fakeAgent runs a command "exit" for no time, and any other until it gets a signal.
type fakeAgent struct {
	cut     func()
	signals chan string

	mu    sync.Mutex
	setup protocol.Setup
	files protocol.Files
}

func (a *fakeAgent) Setup(setup protocol.Setup, _ *bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.setup = setup
	return nil
}

func (a *fakeAgent) Write(files protocol.Files, _ *bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.files = files
	return nil
}

func (a *fakeAgent) Start(command protocol.Command, _ *bool) error {
	if slices.Contains(command.Argv, "exit") {
		a.signals <- ""
	}
	return nil
}

func (a *fakeAgent) Signal(signal protocol.Signal, _ *bool) error {
	a.signals <- signal.Name
	return nil
}

func (a *fakeAgent) Watch(_ int64, output *protocol.Output) error {
	*output = protocol.Output{Exited: true, Status: map[string]int{"SIGTERM": 130, "SIGKILL": 137}[<-a.signals]}
	return nil
}
