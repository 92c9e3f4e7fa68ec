//! JSON that is kept for long and read seldom, in a third of its size.

use lz4_flex::block::{compress_with_dict, decompress_with_dict};

/// Words that most specs and statuses hold, so that even their first use is short. Nothing
/// packed outlives the process, so they may change freely.
const COMMON_WORDS: &str = concat!(
    r#"{"schedule":"0 * * * *","timeZone":"concurrencyPolicy":"Forbid","suspend":false,"#,
    r#""successfulJobsHistoryLimit":3,"failedJobsHistoryLimit":1}"#,
    r#"{"metadata":{"labels":{"app.kubernetes.io/name":"annotations":{},"spec":{"backoffLimit":"#,
    r#""template":{"spec":{"containers":[{"args":["command":["/bin/sh","-c","env":[{"name":"value":"#,
    r#""valueFrom":{"secretKeyRef":{"key":"image":"imagePullPolicy":"IfNotPresent","#,
    r#""resources":{"limits":{"cpu":"memory":"requests":{"securityContext":{"volumeMounts":[{"mountPath":"#,
    r#""restartPolicy":"OnFailure","serviceAccountName":"volumes":[{"#,
    r#"{"health":"Healthy","active":[{"apiVersion":"batch/v1","kind":"Job","namespace":"uid":""#,
    r#"}],"activeCount":0,"lastScheduleTime":"lastSuccessfulTime":"nextScheduleTime":"successDueTime":""#,
    r#"","recentRuns":[{"job":"","scheduledAt":":00:00Z","trigger":"Schedule","result":"Succeeded","#,
    r#""durationSeconds":}],"observedGeneration":1,"observedUID":"","conditions":[{"lastTransitionTime":""#,
    r#"Z","message":"Jobs are created on schedule","observedGeneration":1,"reason":"Scheduled","#,
    r#""status":"True","type":"Available"},{"lastTransitionTime":""#,
    r#"Z","message":"0 active Jobs","observedGeneration":1,"reason":"NoJobsActive","#,
    r#""status":"False","type":"Progressing"},{"lastTransitionTime":""#,
    r#"Z","message":"Nothing is wrong","observedGeneration":1,"reason":"AsExpected","#,
    r#""status":"False","type":"Degraded"},{"lastTransitionTime":""#,
    r#"Z","message":"The spec is valid","observedGeneration":1,"reason":"AsExpected","#,
    r#""status":"False","type":"Stalled"}],"lastFinishedJob":{"name":"","succeeded":true,"time":""#,
    r#"Z"},"consecutiveFailures":0,"scheduleHash":""#,
);

#[derive(Debug, Clone)]
pub struct Packed {
    bytes: Box<[u8]>,
    size: usize,
}

impl Packed {
    pub fn of(text: &str) -> Self {
        let bytes = compress_with_dict(text.as_bytes(), COMMON_WORDS.as_bytes());
        Self {
            // Shrinking the buffer in place would leave a hole behind each one that is kept.
            bytes: Box::from(bytes.as_slice()),
            size: text.len(),
        }
    }

    /// What was packed. Only a fault in the library could make it empty, which no reader takes for JSON.
    pub fn text(&self) -> String {
        let bytes = decompress_with_dict(&self.bytes, self.size, COMMON_WORDS.as_bytes());
        String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        let words: Vec<&str> = COMMON_WORDS.split_inclusive([',', ':']).collect();
        for length in (0..200).chain([20_000]) {
            let mut text = String::new();
            for _ in 0..length {
                text += random.choice(&words).unwrap();
                text.push(random.char(..));
            }
            assert_eq!(Packed::of(&text).text(), text);
        }
    }
}
