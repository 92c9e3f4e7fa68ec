# Prints a line for each case that has not gone as it must.
#
# The input is the cluster's Jobs, pods and Events. $cases also hold what we answered, and what the
# API server answered to the plain Job.

def has_succeeded: .kind == "Job" and .status.succeeded > 0;
def job_name: if .kind == "Pod" then .metadata.labels["job-name"] else .metadata.name end;
def statuses: .status | .reason, ((.initContainerStatuses, .containerStatuses)[]?.state[] | .reason, .message);

.items as $items
| $cases[]
| . as $case
| [$items[] | select(.metadata.namespace == $case.namespace)] as $near
| [$near[] | select(.kind != "Event" and job_name == $case.name)] as $own
| ([
    .created,
    ($own[] | statuses // empty),
    ($near[] | select(.kind == "Event" and .type == "Warning" and IN(.involvedObject.uid; $own[].metadata.uid)).message)
  ] | unique | join(" ")) as $seen
| any($own[]; has_succeeded) as $succeeded
| if .cause == null and ($succeeded | not) then "has not succeeded: \($seen)"
  elif .cause != null and $succeeded then "succeeded"
  elif .cause != null and ($seen | test($case.cause) | not) then "has not failed for '\(.cause)': \($seen)"
  elif .class == "relayed" and (.created | test($case.words) | not) then "got no warning as a plain Job"
  elif .answer.verdict != .verdict or (.answer.text | test($case.words // "") | not) then
    "must be \(.verdict) '\(.words // "")', and was \(.answer.verdict): \(.answer.text)"
  else empty end
| "\($case.namespace)/\($case.name) \(.)"
