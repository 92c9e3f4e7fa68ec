# Each case is a change to a sound Job, with what we must say of it and what Kubernetes must then do.
#
#   starts                     we say nothing, and the Job succeeds
#   denied(WORDS; CAUSE)       we deny it with WORDS, and it does not start for CAUSE; both are regular expressions
#   warned(WORDS; CAUSE)       the same, with a warning
#   only_a_run(CAUSE)          we say nothing, as only a run can show it
#   waits(CAUSE)               we say nothing, as it will start when there is room
#   relayed(WORDS)             it succeeds, and we pass on the warning that the plain Job gets too
#   doubted(WORDS)             it succeeds though we warn, as a policy tells us from the Job controller

def starts: {class: "starts", verdict: "silent"};
def denied($words; $cause): {class: "foreseen", verdict: "denied", $words, $cause};
def warned($words; $cause): {class: "foreseen", verdict: "warned", $words, $cause};
def denied($both): denied($both; $both);
def warned($both): warned($both; $both);
def only_a_run($cause): {class: "only-a-run", verdict: "silent", $cause};
def waits($cause): {class: "waits", verdict: "silent", $cause};
def relayed($words): {class: "relayed", verdict: "warned", $words};
def doubted($words): {class: "doubted", verdict: "warned", $words};

def container($name): {$name, image: $image, imagePullPolicy: $pull, command: ["true"]};
def case($name; $expected; change):
  {metadata: {}, spec: {backoffLimit: 0, template: {spec: {
    restartPolicy: "Never", terminationGracePeriodSeconds: 1, containers: [container("main")]
  }}}} | change | $expected + {$name, template: .};
def within($namespace; cases): cases | .namespace = "cronwarden-e2e-\($namespace)";

def pod: .spec.template.spec;
def main: pod.containers[0];
def init(change): pod.initContainers += [container("init") | change];
def sidecar(change): init(.restartPolicy = "Always" | .command = ["sleep", "900"] | change);
def pod_label($key): .spec.template.metadata.labels[$key] = "yes";
def indexed: .spec += {completionMode: "Indexed", completions: 1};
def variable($from): main.env = [{name: "A", valueFrom: $from}];
def unmounted($source): pod.volumes = [{name: "v"} + $source];
def mounted($source): unmounted($source) | main.volumeMounts = [{name: "v", mountPath: "/v"}];
def projected($source): mounted({projected: {sources: [{serviceAccountToken: {path: "token"}}, $source]}});
def items($key): {items: [{$key, path: "file"}]};
def ephemeral($class; $storage): mounted({ephemeral: {volumeClaimTemplate: {spec: {
  storageClassName: "cronwarden-e2e-\($class)", accessModes: ["ReadWriteOnce"], resources: {requests: {$storage}}
}}}});
def memory($request; $limit): .resources = {requests: {memory: $request}, limits: {memory: $limit}};
def hardened:
  pod.securityContext = {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: "RuntimeDefault"}}
  | main.securityContext = {allowPrivilegeEscalation: false, capabilities: {drop: ["ALL"]}};

# No registry is asked. The kubelet looks for an image only once it has accepted the reference.
def image($reference): main += {image: $reference, imagePullPolicy: "Never"};
def absent_image: only_a_run("ErrImageNeverPull");
def no_reference: denied("not an image reference"; "InvalidImageName");
def root_conflict: denied("must run as root"; "runAsUser breaks non-root policy");
def no_secret: warned("Secret \"absent\" does not exist"; "secret \"absent\" not found");
def no_config_map: warned("ConfigMap \"absent\" does not exist"; "configmap \"absent\" not found");
def no_key: warned("has no key"; "couldn't find key|non-existent (config|secret) key");
def no_claim: warned("PersistentVolumeClaim \"absent\" does not exist"; "persistentvolumeclaim \"absent\" not found");
def no_account: warned("ServiceAccount \"absent\" does not exist"; "serviceaccount \"absent\" not found");

within("plain";
  case("sound"; starts; .),
  case("with.dots"; relayed("must not contain dots"); .),
  case("init"; starts; init(.)),
  case("sidecar"; starts; sidecar(.)),
  case("indexed"; starts; indexed | main.command = ["sh", "-c", "test $JOB_COMPLETION_INDEX = 0"]),
  case("indexed.with.dots"; denied("DNS label|must not contain dots"); indexed),
  case("bad-port"; denied("containerPort"); main.ports = [{containerPort: 70000}]),
  case("bad-field-ref"; denied("fieldPath"); variable({fieldRef: {fieldPath: "spec.absent"}})),
  case("gated-on-a-node"; denied("nodeName"); pod += {nodeName: "a", schedulingGates: [{name: "a"}]}),
  case("bad-finalizer"; denied("finalizer"); .spec.template.metadata.finalizers = ["unqualified"]),

  case("image-absent"; absent_image; image("localhost/absent:1")),
  case("image-port"; absent_image; image("localhost:5000/a__b/c---d.e:_V1.x-")),
  case("image-upper-host"; absent_image; image("UPPER/app")),
  case("image-underscore-host"; absent_image; image("under_score.invalid/app")),
  case("image-ipv6"; absent_image; image("[::1]:5000/app")),
  case("image-tag-and-digest"; absent_image; image("localhost/app:1@sha256:" + "a" * 64)),
  case("image-sha512"; absent_image; image("localhost/app@sha512:" + "a" * 128)),
  case("image-longest"; absent_image; image("a" * 247)),
  case("image-too-long"; no_reference; image("a" * 248)),
  case("image-too-long-path"; no_reference; image("team/" + "a" * 251)),
  case("image-upper"; no_reference; image("localhost/App")),
  case("image-variable"; no_reference; image("${IMAGE}")),
  case("image-empty-tag"; no_reference; image("app:")),
  case("image-plus"; no_reference; image("app:1+build")),
  case("image-url"; no_reference; image("https://localhost/app")),
  case("image-short-digest"; no_reference; image("app@sha256:abc")),
  case("image-id"; no_reference; image("a" * 64)),
  case("image-of-init"; no_reference; init(.image = "App")),
  case("image-space"; denied("whitespace"); image("app ")),
  case("no-pull-secret"; starts; pod.imagePullSecrets = [{name: "absent"}]),
  case("no-command"; only_a_run("StartError"); main.command = ["/absent"]),

  case("root-conflict"; root_conflict; pod.securityContext = {runAsNonRoot: true, runAsUser: 0}),
  case("root-in-container"; root_conflict; hardened | main.securityContext.runAsUser = 0),
  case("root-in-sidecar"; root_conflict; hardened | sidecar(.securityContext.runAsUser = 0)),
  case("root-overridden"; starts; pod.securityContext = {runAsNonRoot: true, runAsUser: 0} | main.securityContext.runAsUser = 1),
  case("root-allowed"; starts; hardened | main.securityContext = {runAsNonRoot: false, runAsUser: 0}),
  case("root-group"; starts; hardened | pod.securityContext.runAsGroup = 0),
  case("root-image"; only_a_run("image will run as root"); pod.securityContext.runAsNonRoot = true),

  case("account"; starts; pod.serviceAccountName = "runner"),
  case("no-account"; no_account; pod.serviceAccountName = "absent"),
  case("no-account-old-field"; no_account; pod.serviceAccount = "absent"),
  case("no-account-no-token"; no_account; pod += {serviceAccountName: "absent", automountServiceAccountToken: false}),
  case("priority"; starts; pod.priorityClassName = "cronwarden-e2e"),
  case("no-priority"; warned("PriorityClass"); pod.priorityClassName = "absent"),
  case("own-priority"; warned("integer value of priority"); pod.priority = 7),
  case("runtime"; starts; pod.runtimeClassName = "cronwarden-e2e"),
  case("no-runtime"; warned("RuntimeClass"); pod.runtimeClassName = "absent"),
  case("no-handler"; only_a_run("no runtime for"); pod.runtimeClassName = "cronwarden-e2e-unhandled"),

  case("env-key"; starts; variable({secretKeyRef: {name: "login", key: "password"}})),
  case("env-empty-key"; starts; variable({secretKeyRef: {name: "login", key: "empty"}})),
  case("env-optional"; starts; variable({secretKeyRef: {name: "absent", key: "a", optional: true}})),
  case("env-optional-key"; starts; variable({configMapKeyRef: {name: "settings", key: "a", optional: true}})),
  case("env-no-secret"; no_secret; variable({secretKeyRef: {name: "absent", key: "a", optional: false}})),
  case("env-no-secret-key"; no_key; variable({secretKeyRef: {name: "login", key: "Password"}})),
  case("env-no-config-key"; no_key; variable({configMapKeyRef: {name: "settings", key: "a"}})),
  case("env-binary-key"; no_key; variable({configMapKeyRef: {name: "settings", key: "blob"}})),
  case("env-from"; starts; main.envFrom = [{configMapRef: {name: "settings"}}, {secretRef: {name: "login"}}]),
  case("env-from-optional"; starts; main.envFrom = [{configMapRef: {name: "absent", optional: true}}]),
  case("env-from-no-config"; no_config_map; main.envFrom = [{configMapRef: {name: "absent"}}]),
  case("env-from-elsewhere"; warned("\"elsewhere\""); main.envFrom = [{secretRef: {name: "elsewhere"}}]),
  case("env-of-init"; no_secret; init(.envFrom = [{secretRef: {name: "absent"}}])),
  case("env-of-sidecar"; no_config_map; sidecar(.envFrom = [{configMapRef: {name: "absent"}}])),

  case("volume-binary-key"; starts; mounted({configMap: ({name: "settings"} + items("blob"))})),
  case("volume-optional"; starts; mounted({secret: {secretName: "absent", optional: true}})),
  case("volume-optional-key"; starts; mounted({secret: ({secretName: "login", optional: true} + items("a"))})),
  case("volume-unmounted"; starts; unmounted({secret: {secretName: "absent"}})),
  case("volume-no-secret"; no_secret; mounted({secret: {secretName: "absent"}})),
  case("volume-no-config"; no_config_map; mounted({configMap: {name: "absent"}})),
  case("volume-no-key"; no_key; mounted({configMap: ({name: "settings"} + items("a"))})),
  case("volume-of-init"; no_secret;
    unmounted({secret: {secretName: "absent"}}) | init(.volumeMounts = [{name: "v", mountPath: "/v"}])),
  case("sub-path-no-key"; starts; mounted({configMap: {name: "settings"}}) | main.volumeMounts[0].subPath = "a"),
  case("sub-path-no-variable"; only_a_run("missing value for"); mounted({emptyDir: {}}) | main.volumeMounts[0].subPathExpr = "$(A)"),
  case("projected"; starts; projected({configMap: ({name: "settings"} + items("blob"))})),
  case("projected-optional"; starts; projected({secret: {name: "absent", optional: true}})),
  case("projected-no-secret"; no_secret; projected({secret: {name: "absent"}})),
  case("projected-no-key"; no_key; projected({secret: ({name: "login"} + items("a"))})),
  case("claim"; starts; mounted({persistentVolumeClaim: {claimName: "bound"}})),
  case("no-claim"; no_claim; mounted({persistentVolumeClaim: {claimName: "absent"}})),
  case("no-claim-unmounted"; no_claim; unmounted({persistentVolumeClaim: {claimName: "absent"}})),
  case("claim-unbound"; only_a_run("unbound immediate"); mounted({persistentVolumeClaim: {claimName: "unbound"}})),
  case("ephemeral"; starts; ephemeral("ephemeral"; "1Mi")),
  case("no-host-path"; only_a_run("hostPath type check failed"); mounted({hostPath: {path: "/absent", type: "Directory"}})),

  case("unsafe-sysctl"; only_a_run("SysctlForbidden"); pod.securityContext.sysctls = [{name: "kernel.msgmax", value: "8192"}]),
  case("no-node"; waits("didn't match Pod's node"); pod.nodeSelector = {absent: "yes"}),
  case("no-room"; waits("Insufficient cpu"); main.resources.requests.cpu = "9000")
),
within("baseline";
  case("sound"; starts; .),
  case("allowed-capability"; starts; main.securityContext.capabilities.add = ["CHOWN"]),
  case("capability"; denied("violates PodSecurity"); main.securityContext.capabilities.add = ["NET_ADMIN"]),
  case("host-path-unmounted"; denied("violates PodSecurity"); unmounted({hostPath: {path: "/absent"}})),
  case("behind-no-account"; denied("violates PodSecurity"; "serviceaccount \"absent\" not found");
    pod += {serviceAccountName: "absent", hostIPC: true})
),
within("restricted";
  case("hardened"; starts; hardened),
  case("unhardened"; denied("violates PodSecurity"); .),
  case("unhardened-init"; denied("violates PodSecurity"); hardened | init(.))
),
within("advisory";
  case("host-path"; relayed("would violate PodSecurity"); unmounted({hostPath: {path: "/absent"}}))
),
within("limits";
  case("defaulted"; starts; .),
  case("at-the-most"; starts; main |= memory("64Mi"; "128Mi")),
  case("too-large"; denied("maximum memory usage per Container"); main |= memory("129Mi"; "129Mi")),
  case("too-small"; denied("minimum memory usage per Container"); main |= memory("15Mi"; "16Mi")),
  case("ratio"; denied("limit to request ratio"); main |= memory("32Mi"; "65Mi")),
  case("over-the-default"; denied("less than or equal to memory limit"); main.resources.requests.memory = "65Mi"),
  case("init-is-not-added"; starts; init(memory("128Mi"; "128Mi"))),
  case("sidecar-is-added"; denied("maximum memory usage per Pod"); sidecar(memory("128Mi"; "128Mi")))
),
within("quota";
  case("fits"; starts; main |= memory("32Mi"; "64Mi")),
  case("no-limit"; denied("must specify limits.memory"); .),
  case("no-limit-on-init"; denied("must specify limits.memory"); main |= memory("32Mi"; "64Mi") | init(.)),
  case("too-large"; warned("larger than the whole quota"; "exceeded quota"); main |= memory("32Mi"; "513Mi")),
  case("ephemeral-too-large"; only_a_run("exceeded quota"); main |= memory("32Mi"; "64Mi") | ephemeral("absent"; "2Mi"))
),
within("full";
  case("sound"; waits("exceeded quota"); .),
  case("image"; warned("not an image reference"; "exceeded quota"); image("App"))
),
within("no-jobs";
  case("sound"; warned("larger than the whole quota"; "exceeded quota"); .)
),
within("job-policy";
  case("sound"; starts; .metadata.labels.team = "a"),
  case("invalid"; denied("name a team"); .),
  case("forbidden"; denied("one at a time"); .metadata.labels.team = "a" | .spec.parallelism = 2)
),
within("pod-policy";
  case("sound"; starts; .),
  case("indexed"; starts; indexed | pod_label("indexed")),
  case("not-indexed"; warned("no index"); pod_label("indexed")),
  case("banned"; warned("it is banned"); pod_label("banned")),
  case("only-kubernetes"; doubted("only from Kubernetes"); pod_label("only-kubernetes")),
  case("not-kubernetes"; only_a_run("not from Kubernetes"); pod_label("not-kubernetes"))
),
within("broken";
  case("sound"; warned("admitted unchecked, as a policy is broken"; "resulted in error"); .)
)
