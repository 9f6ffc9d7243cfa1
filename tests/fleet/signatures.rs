//! A signature holds across clusters, and tells faults apart.

use std::collections::BTreeSet;

use crate::column;
use crate::runs::{Fault, Fault::*, report, signature};

const FAULTS: [Fault; 9] = [
    CrashLoop("cart"),
    CrashLoop("search"),
    ImageMissing("cart"),
    RegistryDown("cart"),
    SecretMissing("cart"),
    SandboxRefused("cart"),
    SandboxNoBridge("cart"),
    EtcdCrashLoop,
    InstallerSandbox,
];

#[test]
fn the_same_fault_in_other_clusters_has_the_same_signature() {
    for fault in FAULTS {
        let expected = report(0, &[fault]);
        for seed in 1..12 {
            let found = report(seed, &[fault]);
            assert_eq!(
                column(&found["findings"], "signature"),
                column(&expected["findings"], "signature"),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn different_faults_have_different_signatures() {
    let signatures = BTreeSet::from(FAULTS.map(signature));
    assert_eq!(signatures.len(), FAULTS.len(), "{signatures:#?}");
}
