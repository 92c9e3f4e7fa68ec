# Teaches Argo CD about Cronwarden's CronJob. It is a patch, not a whole ConfigMap:
#
#   kubectl -n argocd patch configmap argocd-cm --patch-file argocd-cm.yaml
#
# Argo CD runs these in Lua 5.1 without the string library, and `os` must be required.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.batch.tutorial.kubebuilder.io_CronJob: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Cronwarden has not yet seen this spec"}
    end
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local degraded = conditions.Degraded or {}
    if degraded.status == "True" then
      return {status = "Degraded", message = degraded.message}
    end
    -- "Suspended", or "Progressing" during a run, would hold up the Application's sync.
    local available = conditions.Available or {}
    return {status = "Healthy", message = available.message}
  resource.customizations.actions.batch.tutorial.kubebuilder.io_CronJob: |
    discovery.lua: |
      local suspended = obj.spec.suspend == true
      return {
        trigger = {disabled = false},
        suspend = {disabled = suspended},
        resume = {disabled = not suspended},
      }
    definitions:
      - name: trigger
        action.lua: |
          local os = require("os")
          local request = os.date("!%Y-%m-%dT%H:%M:%SZ") .. "-argocd"
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["batch.tutorial.kubebuilder.io/run-now"] = request
          return obj
      - name: suspend
        action.lua: |
          obj.spec.suspend = true
          return obj
      - name: resume
        action.lua: |
          obj.spec.suspend = false
          return obj
