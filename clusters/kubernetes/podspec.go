package kubernetes

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

// What a container requests. Memory is its limit too. A JVM starts sooner if it may take more CPU than it later needs.
const (
	nodeCPU, nodeMemory    = "250m", "640Mi"
	shardCPU, shardMemory  = "500m", "1Gi"
	cpuLimit               = "2"
	diskRequest, diskLimit = "256Mi", "8Gi"
)

const (
	receiverContainer, shardContainer = "receiver", "shard"
	// agentFile and ordealFile are what the receiver puts in protocol.Root.
	agentFile, ordealFile   = "agent", "ordeal"
	receiverDir, scratchDir = "/receiver", "/tmp"
	unprivilegedUser        = 65532
	// shardGraceSeconds is how long an evicted shard has to stop, and to hand over its results.
	shardGraceSeconds = 30
)

func resources(cpu, memory string) corev1.ResourceRequirements {
	list := func(cpu, disk string) corev1.ResourceList {
		return corev1.ResourceList{
			corev1.ResourceCPU:              resource.MustParse(cpu),
			corev1.ResourceMemory:           resource.MustParse(memory),
			corev1.ResourceEphemeralStorage: resource.MustParse(disk),
		}
	}
	return corev1.ResourceRequirements{Requests: list(cpu, diskRequest), Limits: list(cpuLimit, diskLimit)}
}

func emptyDir(name string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}
}

// heldContainer only waits, for the agent that Ordeal will run in it.
func heldContainer(name, image string, needs corev1.ResourceRequirements) corev1.Container {
	return corev1.Container{
		Name: name, Image: image, Command: []string{protocol.Root + "/" + agentFile, protocol.Hold, name},
		Resources:                needs,
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             []corev1.VolumeMount{{Name: "files", MountPath: protocol.Root}},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

// basePod meets the Pod Security Standard "restricted". It has no container yet, but for the receiver.
func basePod(job, kafkaImage string) corev1.PodTemplateSpec {
	receiver := heldContainer(receiverContainer, kafkaImage, resources(nodeCPU, nodeMemory))
	receiver.Command = []string{
		"java", "-Xmx32m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-cp", receiverDir, "Receiver", protocol.Root,
	}
	receiver.Stdin, receiver.StdinOnce = true, true
	receiver.VolumeMounts = append(receiver.VolumeMounts, corev1.VolumeMount{Name: "receiver", MountPath: receiverDir})
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: kubeapi.Labels(job), Annotations: map[string]string{
			"cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
			// A mesh's proxy would hide who sent a packet, and keep the pod from ending.
			"sidecar.istio.io/inject": "false", "linkerd.io/inject": "disabled",
		}},
		Spec: corev1.PodSpec{
			RestartPolicy:      corev1.RestartPolicyNever,
			EnableServiceLinks: new(false),
			NodeSelector:       map[string]string{corev1.LabelOSStable: "linux"},
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), RunAsUser: new(int64(unprivilegedUser)),
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{
				MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway,
				LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{kubeapi.RunLabel: job}},
			}},
			InitContainers: []corev1.Container{receiver},
			Volumes: []corev1.Volume{
				emptyDir("files"),
				{Name: "receiver", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
					LocalObjectReference: corev1.LocalObjectReference{Name: job},
				}}},
			},
		},
	}
}

// nodePod can be any node of a cluster. It has a container for each image that the node may run, the first first.
func nodePod(job string, config nodes.Config, images []string, netAdmin bool) corev1.PodTemplateSpec {
	pod := basePod(job, images[0])
	spec := &pod.Spec
	spec.AutomountServiceAccountToken = new(false)
	spec.TerminationGracePeriodSeconds = new(int64(1))
	// Nodes know each other by address, and the rules would drop a look-up only after its time-out.
	spec.DNSPolicy, spec.DNSConfig = corev1.DNSNone, &corev1.PodDNSConfig{Nameservers: []string{"127.0.0.1"}}

	// All pods of a Job are alike, so each has every broker's small disk. It writes to one, whose content is memory.
	var disks []corev1.VolumeMount
	diskSize := resource.NewQuantity(config.DiskBytes, resource.BinarySI)
	for _, n := range config.Nodes() {
		if config.HasOwnDisk(n) {
			disks = append(disks, corev1.VolumeMount{Name: n.Name(), MountPath: protocol.Root + "/" + n.Name()})
			spec.Volumes = append(spec.Volumes, corev1.Volume{Name: n.Name(), VolumeSource: corev1.VolumeSource{
				EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: diskSize},
			}})
		}
	}
	memory := resource.MustParse(nodeMemory)
	memory.Add(*diskSize)
	for i, image := range images {
		container := heldContainer(fmt.Sprintf("kafka-%d", i+1), image, resources(nodeCPU, memory.String()))
		container.VolumeMounts = append(container.VolumeMounts, disks...)
		spec.Containers = append(spec.Containers, container)
	}
	if netAdmin { // Kubernetes gives a capability to no other user than root
		spec.SecurityContext.RunAsNonRoot, spec.SecurityContext.RunAsUser = nil, new(int64(0))
		spec.Containers[0].SecurityContext.Capabilities.Add = []corev1.Capability{"NET_ADMIN"}
	}
	return pod
}

// shardPod runs Ordeal, which makes clusters of its own with the account's rights.
func shardPod(job, kafkaImage, image, account string) corev1.PodTemplateSpec {
	pod := basePod(job, kafkaImage)
	pod.Spec.ServiceAccountName = account
	pod.Spec.AutomountServiceAccountToken = new(true)
	pod.Spec.TerminationGracePeriodSeconds = new(int64(shardGraceSeconds))
	// An image may have no folder to write to. A node keeps its image's, which may hold a class-data archive.
	pod.Spec.Volumes = append(pod.Spec.Volumes, emptyDir("scratch"))
	container := heldContainer(shardContainer, image, resources(shardCPU, shardMemory))
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "scratch", MountPath: scratchDir})
	pod.Spec.Containers = []corev1.Container{container}
	return pod
}
