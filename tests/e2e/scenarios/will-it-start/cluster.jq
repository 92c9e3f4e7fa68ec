# The namespaces of the cases, and what is in them.

def namespace($name): "cronwarden-e2e-\($name)";
def object($api; $kind; $name):
  {apiVersion: $api, kind: $kind, metadata: {name: $name, labels: {"cronwarden-e2e": "fixture"}}};
def within($name): .metadata.namespace = namespace($name);
def core($kind; $name; $namespace): object("v1"; $kind; $name) | within($namespace);
def quota($namespace; $hard): core("ResourceQuota"; "quota"; $namespace) | .spec.hard = $hard;
def security($name; $mode; $level):
  object("v1"; "Namespace"; namespace($name)) | .metadata.labels["pod-security.kubernetes.io/\($mode)"] = $level;

def policy($namespace; $group; $resource; $validations):
  namespace($namespace) as $name
  | (object("admissionregistration.k8s.io/v1"; "ValidatingAdmissionPolicy"; $name) | .spec = {
      matchConstraints: {
        namespaceSelector: {matchLabels: {"kubernetes.io/metadata.name": $name}},
        resourceRules: [{apiGroups: [$group], apiVersions: ["v1"], operations: ["CREATE"], resources: [$resource]}]
      },
      validations: $validations
    }),
    (object("admissionregistration.k8s.io/v1"; "ValidatingAdmissionPolicyBinding"; $name)
      | .spec = {policyName: $name, validationActions: ["Deny"]});
def labelled($key): "(has(object.metadata.labels) && '\($key)' in object.metadata.labels)";
def from_us: "request.userInfo.username.endsWith(':cronwarden')";

def volume($name):
  object("v1"; "PersistentVolume"; "cronwarden-e2e-\($name)") | .spec = {
    storageClassName: "cronwarden-e2e-\($name)", accessModes: ["ReadWriteOnce"], capacity: {storage: "1Mi"},
    hostPath: {path: "/run/cronwarden-e2e-\($name)", type: "DirectoryOrCreate"}
  };
def claim($name):
  core("PersistentVolumeClaim"; $name; "plain") | .spec = {
    storageClassName: "cronwarden-e2e-\($name)", accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "1Mi"}}
  };

object("v1"; "Namespace"; namespace("plain", "limits", "quota", "full", "no-jobs", "job-policy", "pod-policy", "broken")),
security("baseline"; "enforce"; "baseline"),
security("restricted"; "enforce"; "restricted"),
security("advisory"; "warn"; "baseline"),

(core("ConfigMap"; "settings"; "plain") | .data = {mode: "fast", empty: "", "1.odd-key": "x"} | .binaryData = {blob: "AAE="}),
(core("Secret"; "login"; "plain") | .stringData = {password: "x", empty: ""}),
core("Secret"; "elsewhere"; "baseline"),
core("ServiceAccount"; "runner"; "plain"),
volume("bound", "ephemeral"),
claim("bound", "unbound"),
(object("scheduling.k8s.io/v1"; "PriorityClass"; "cronwarden-e2e") | .value = 1),
(object("node.k8s.io/v1"; "RuntimeClass"; "cronwarden-e2e") | .handler = "runc"),
(object("node.k8s.io/v1"; "RuntimeClass"; "cronwarden-e2e-unhandled") | .handler = "absent"),

(core("LimitRange"; "limits"; "limits") | .spec.limits = [
  {type: "Container", min: {memory: "16Mi"}, max: {memory: "128Mi"}, default: {memory: "64Mi"}, maxLimitRequestRatio: {memory: "2"}},
  {type: "Pod", max: {memory: "160Mi"}}
]),
quota("quota"; {"limits.memory": "512Mi", "requests.storage": "1Mi"}),
quota("full"; {pods: "1"}),
quota("no-jobs"; {"count/jobs.batch": "0"}),

policy("job-policy"; "batch"; "jobs"; [
  {expression: labelled("team"), message: "name a team"},
  {expression: "!has(object.spec.parallelism) || object.spec.parallelism < 2", message: "one at a time", reason: "Forbidden"}
]),
policy("pod-policy"; ""; "pods"; [
  {expression: "!\(labelled("banned"))", message: "it is banned"},
  {expression: "has(object.metadata.ownerReferences) && object.metadata.ownerReferences[0].kind == 'Job'", message: "no bare pods"},
  {expression: ([labelled("job-name", "controller-uid" | ., "batch.kubernetes.io/\(.)")] | join(" && ")), message: "no Job's labels"},
  {
    expression: ("!\(labelled("indexed")) || (has(object.spec.hostname) && \(labelled("batch.kubernetes.io/job-completion-index"))"
      + " && has(object.metadata.annotations) && 'batch.kubernetes.io/job-completion-index' in object.metadata.annotations)"),
    message: "no index"
  },
  {expression: "!\(labelled("only-kubernetes")) || !\(from_us)", message: "only from Kubernetes"},
  {expression: "!\(labelled("not-kubernetes")) || \(from_us)", message: "not from Kubernetes"}
]),
policy("broken"; ""; "pods"; [{expression: "object.metadata.labels.absent == 'x'"}])
