// What an Event means, for someone who has not met it before.

// Each row: the Event's reason, a pattern for its message, and the sentence. The first match wins,
// and $1 stands for what the pattern caught.
const EXPLANATIONS = [
  ["ScalingReplicaSet", /up .* to (\d+)/, "The Deployment raised a ReplicaSet's count of Pods to $1."],
  ["ScalingReplicaSet", /down .* to (\d+)/, "The Deployment lowered a ReplicaSet's count of Pods to $1."],
  ["ReplicaSetCreateError", /^/, "The Deployment needs a new ReplicaSet, and the API server refused it."],
  ["SuccessfulCreate", /pod: (\S+)/, "The ReplicaSet had too few Pods, so it created $1."],
  ["SuccessfulDelete", /pod: (\S+)/, "The ReplicaSet had too many Pods, so it deleted $1."],
  ["SuccessfulCreate", /pod/, "The ReplicaSet had too few Pods, so its controller created more."],
  ["SuccessfulDelete", /pod/, "The ReplicaSet had too many Pods, so its controller deleted some."],
  ["FailedCreate", /^/, "The ReplicaSet tried to create a Pod, and the API server refused."],
  ["Scheduled", / to (\S+)$/, "The scheduler chose $1. The Pod stays there for life."],
  ["FailedScheduling", /^/, "No node passes the scheduler's filters, so the Pod waits."],
  ["Preempted", /^/, "A Pod of a higher priority fits nowhere, so the scheduler deleted this one to make room."],
  ["NoPods", /^/, "The disruption budget's selector matches no Pod, so it protects nothing."],
  ["Pulling", /"(.*)"/, "The kubelet is fetching the image $1."],
  ["Pulled", /already present/, "The node has the image already, so nothing is fetched."],
  ["Pulled", /^/, "The image has arrived on the node."],
  ["Created", /^/, "The kubelet has made the container, but not started it."],
  ["Started", /^/, "The container runs. Being Ready is a separate step."],
  ["Failed", /pull image "(.*?)"/, "The image $1 cannot be pulled. The Pod keeps its node."],
  ["Failed", /ErrImage|ImagePull|InvalidImageName/, "Without its image, the container cannot start."],
  ["Failed", /^Error: exec: "(.*?)": /, "There is no program called $1, so the container cannot start."],
  ["Failed", /non-root|runAsNonRoot/, "The Pod forbids running as root, and this container might."],
  ["Failed", /not found|couldn't find key/, "The container waits for a ConfigMap or Secret that it needs."],
  ["InspectFailed", /^/, "That is not a valid name for an image, so there is nothing to pull."],
  ["ErrImageNeverPull", /^/, "The node lacks the image, and the Pod forbids pulling it."],
  ["BackOff", /pulling/, "The pull failed, so the kubelet waits before it tries again."],
  ["BackOff", /restarting/, "The container keeps ending, so the kubelet waits before it restarts it in the same Pod."],
  ["Killing", /failed (\w+) probe/, "The $1 probe failed too often, so the kubelet stops the container."],
  ["Killing", /definition changed/, "The container's image changed, so the kubelet restarts it in the same Pod."],
  ["Killing", /^/, "The kubelet has told the container to stop."],
  ["Assumed", /^/, "miniplane cannot run this program, so it assumes that all goes well."],
  ["FailedPostStartHook", /^/, "The container's postStart hook failed, so the kubelet stops the container."],
  ["FailedPreStopHook", /^/, "The container's preStop hook failed. The container is stopped anyway."],
  ["FailedCreatePodSandBox", /^/, "The node could not make the place that the Pod's containers run in."],
  ["Unhealthy", /errored/, "The probe could not be made, so it counts neither as a pass nor as a failure."],
  ["Unhealthy", /^Readiness/, "A readiness probe failed. That can make the Pod unready, but restarts nothing."],
  ["Unhealthy", /^/, "A probe failed. After enough failures in a row, the kubelet stops the container."],
  ["FailedMount", /^/, "A volume names something that does not exist, so the Pod waits."],
  ["SuccessfulAttachVolume", /^/, "The Pod's disk is attached to its node, so the kubelet can mount it."],
  ["WaitForFirstConsumer", /^/, "The claim gets no volume until the scheduler has chosen a node for a Pod that uses it."],
  ["ProvisioningSucceeded", /^/, "A new volume was made for this claim."],
  ["BackoffLimitExceeded", /^/, "The Job's Pods failed more often than its backoffLimit allows, so it has failed."],
  ["DeadlineExceeded", /^Job/, "The Job ran longer than its activeDeadlineSeconds, so it has failed."],
  ["DeadlineExceeded", /^Pod/, "The Pod ran longer than its activeDeadlineSeconds, so it has failed."],
  ["OutOf.*", /^/, "The Pod does not fit on its node, so the kubelet refused it for good."],
  ["NodeAffinity|NodePorts|TaintToleration", /^/, "The Pod may not run on its node, so the kubelet refused it for good."],
  ["Evicted", /had condition/, "The node is short of memory, so its kubelet refuses a Pod that requests nothing."],
  ["Evicted", /^/, "The node ran short of memory, so its kubelet stopped this Pod for good."],
  ["NodeHasInsufficientMemory|EvictionThresholdMet", /^/, "The node's Pods use more memory than it has, so its kubelet evicts some."],
  ["NodeHasSufficientMemory", /^/, "The node has had enough memory for a while, so Pods may come again."],
  ["NodeReady", /^/, "The node's kubelet reports that it can run Pods."],
  ["NodeNotReady", /^/, "The node's heartbeat has stopped. Nobody knows whether its Pods still run."],
  ["TaintManagerEviction", /^Cancelling/, "The Pod's node lost its taint in time, so the Pod stays."],
  ["TaintManagerEviction", /^/, "The Pod does not tolerate its node's taint any longer, so it is deleted."],
];

// Other controllers use these reasons too, but create and delete Pods for other causes.
const OF_A_REPLICA_SET = ["SuccessfulCreate", "SuccessfulDelete", "FailedCreate"];

/** Nothing, for an Event that is not one of ours. */
export function explain({ reason = "", message = "", involvedObject = {} }) {
  if (OF_A_REPLICA_SET.includes(reason) && involvedObject.kind !== "ReplicaSet") return;
  for (const [reasons, pattern, sentence] of EXPLANATIONS) {
    const caught = reason.match(`^(${reasons})$`) && pattern.exec(message);
    if (caught) return sentence.replace("$1", () => caught[1]);
  }
}
