//! `diff`.

use tempfile::tempdir;

use crate::runs::{self, CART_CRASHES, Fault, SEARCH_LACKS_IMAGE, signature};
use crate::{column, mustread};

#[test]
fn new_and_gone_signatures_are_listed_and_shared_ones_are_not() {
    let (folder, shared) = (tempdir().unwrap(), Fault::SecretMissing("pay"));
    let run = |args: &[&str]| mustread(folder.path(), &[&["diff", "good", "bad"], args].concat());
    runs::write(folder.path(), "good", 1, &[shared, SEARCH_LACKS_IMAGE]);
    runs::write(folder.path(), "bad", 2, &[shared, CART_CRASHES]);
    let (new, gone) = (signature(CART_CRASHES), signature(SEARCH_LACKS_IMAGE));

    let diff = run(&["-f", "json"]).json();
    assert_eq!(column(&diff["new"], "signature"), [&new]);
    assert_eq!(column(&diff["gone"], "signature"), [&gone]);
    assert!(column(&diff["worse"], "signature").is_empty());
    assert!(diff["new"][0]["findings"][0]["evidence"][0].is_object());

    for format in ["text", "markdown"] {
        let text = run(&["-f", format]).out.replace('\\', "");
        for part in
            [&format!("New: {new}"), &format!("Gone: {gone}"), "was error: ", "1 new, 0 worse, 1 gone"]
        {
            assert!(text.contains(part), "{part}: {text}");
        }
    }
    assert_eq!(
        [&[][..], &["--fail-on", "error"], &["--fail-on", "critical"]].map(|args| run(args).code),
        [0, 1, 0]
    );
}

#[test]
fn a_signature_is_worse_by_its_worst_finding() {
    let folder = tempdir().unwrap();
    let mut good = runs::report(2, &[CART_CRASHES]);
    good["findings"][0]["severity"] = "warning".into();
    runs::save(folder.path(), "good", &good);
    runs::save(folder.path(), "bad", &runs::mild_then_severe());
    let run = |good, bad| mustread(folder.path(), &["diff", good, bad, "-f", "json", "--fail-on", "error"]);
    let (worse, better) = (run("good", "bad"), run("bad", "good"));
    assert_eq!(column(&worse.json()["worse"], "severity"), ["error"]);
    assert_eq!((worse.code, better.code), (1, 0));
}

#[test]
fn a_run_does_not_differ_from_its_saved_report() {
    let folder = tempdir().unwrap();
    runs::write(folder.path(), "run", 3, &[CART_CRASHES]);
    assert_eq!(mustread(folder.path(), &["run", "-f", "json", "-o", "saved"]).code, 0);
    let diff = mustread(folder.path(), &["diff", "saved", "run", "--all", "--fail-on", "info"]);
    assert!(diff.code == 0 && diff.out.contains("0 new, 0 worse, 0 gone."), "{}", diff.out);
}

#[test]
fn a_missing_side_is_refused_and_a_cut_one_is_flagged() {
    let (folder, whole) = (tempdir().unwrap(), runs::archive(1, &[CART_CRASHES]));
    std::fs::write(folder.path().join("good"), &whole).unwrap();
    mustread(folder.path(), &["diff", "good", "bad"]).assert_refused("bad: no such file");
    std::fs::write(folder.path().join("bad"), &whole[..whole.len() * 3 / 4]).unwrap();
    let diff = mustread(folder.path(), &["diff", "good", "bad"]);
    assert!(diff.code == 3 && diff.out.contains("incomplete"), "{}{}", diff.out, diff.err);
}
