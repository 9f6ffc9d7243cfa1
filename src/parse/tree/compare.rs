//! Holds the quick YAML reader equal to the library.

use super::{Consumer, Node, kubectl, library};

#[derive(Debug, Default, PartialEq)]
struct All<'a>(Vec<Node<'a>>);

impl<'a> Consumer<'a> for All<'a> {
    fn item(&mut self, item: &Node<'a>) {
        self.0.push(item.clone());
    }

    fn document(&mut self, document: &Node<'a>) {
        self.0.push(document.clone());
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Comparison {
    Same,
    /// The quick reader handed the text on.
    Refused,
    /// The text is not YAML. The quick reader does not check what it skips.
    Invalid,
    Different(String),
}

pub fn compare(text: &str) -> Comparison {
    let (mut quick, mut full) = (All::default(), All::default());
    match (kubectl::read(text, &mut quick), library::read(text, &mut full)) {
        (None, _) => Comparison::Refused,
        (Some(()), Err(_)) => Comparison::Invalid,
        (Some(()), Ok(())) if quick == full => Comparison::Same,
        _ => {
            let first = quick.0.iter().zip(&full.0).find(|(quick, full)| quick != full);
            Comparison::Different(format!("{first:?}"))
        }
    }
}

/// How many objects the quick reader finds, unless it declines.
#[cfg(feature = "internals")]
pub fn count_quickly(text: &str) -> Option<usize> {
    let mut all = All::default();
    kubectl::read(text, &mut all).map(|()| all.0.len())
}

/// How many objects the library finds, if the text is YAML.
#[cfg(feature = "internals")]
pub fn count_with_library(text: &str) -> Option<usize> {
    let mut all = All::default();
    library::read(text, &mut all).ok().map(|()| all.0.len())
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// Scalars in each style that kubectl writes. `¶` starts a further line.
    const SCALARS: &[&str] = &[
        "plain",
        "two words",
        "null",
        "\"\"",
        "\"12\"",
        "-1",
        "a:b",
        "cri-o://ab",
        "[]",
        "{}",
        "'it''s: x'",
        "''",
        "''''",
        "' padded¶''twice'' '",
        "'trailing ¶space'",
        "'ends on a new line¶'",
        "\"tab\\t\\\"é\\\"\"",
        "folded¶over lines",
        "'quoted:¶over¶¶lines'",
        "\"escaped\\¶\\ break\"",
        "|¶one¶  two¶¶three",
        "|-¶# no comment¶name: x",
        "|+¶kept¶",
        "|2¶  indented¶not",
        "plain # comment",
        "ends¶- like an item",
        "é",
    ];
    const UNFAMILIAR: &[&str] = &["[{reason: A}]", "{name: x}", "&a anchored", "!!str 5", ">¶folded¶block"];
    const KEYS: &[&str] =
        &["name", "status", "message", "items", "conditions", "data", "managedFields", "x.y/z"];

    #[derive(Clone, Debug)]
    enum Yaml {
        Scalar(&'static str),
        Map(Vec<(&'static str, Yaml)>),
        List(Vec<Yaml>),
    }

    fn yaml(scalars: Vec<&'static str>) -> impl Strategy<Value = Yaml> {
        let map = |value: BoxedStrategy<Yaml>| {
            prop::collection::vec((prop::sample::select(KEYS), value), 1..4).prop_map(Yaml::Map)
        };
        let scalar = prop::sample::select(scalars).prop_map(Yaml::Scalar);
        let element = scalar.clone();
        map(scalar
            .prop_recursive(4, 30, 4, move |inner| {
                let list = prop::collection::vec(prop_oneof![map(inner.clone()), element.clone()], 1..3);
                prop_oneof![map(inner), list.prop_map(Yaml::List)]
            })
            .boxed())
    }

    /// Writes what follows a key or a dash that stands in `column`.
    fn write(yaml: &Yaml, column: usize) -> String {
        let indent = " ".repeat(column);
        match yaml {
            Yaml::Scalar(text) => format!(" {}\n", text.replace('¶', &format!("\n{indent}  "))),
            Yaml::Map(entries) => format!("\n{}", write_map(entries, column + 2)),
            Yaml::List(items) => items.iter().fold("\n".to_owned(), |text, item| match item {
                Yaml::Map(entries) => {
                    format!("{text}{indent}- {}", write_map(entries, column + 2).trim_start())
                }
                _ => format!("{text}{indent}-{}", write(item, column)),
            }),
        }
    }

    fn write_map(entries: &[(&str, Yaml)], column: usize) -> String {
        entries.iter().map(|(key, value)| format!("{:column$}{key}:{}", "", write(value, column))).collect()
    }

    fn document(yaml: &Yaml) -> String {
        let Yaml::Map(entries) = yaml else { unreachable!() };
        format!("---\n{}", write_map(entries, 0))
    }

    #[test]
    fn kubectl_documents_are_read_quickly_and_as_the_library_reads_them() {
        seeded(500)
            .run(&yaml(SCALARS.to_vec()), |yaml| {
                prop_assert_eq!(compare(&document(&yaml)), Comparison::Same, "{}", document(&yaml));
                Ok(())
            })
            .unwrap();
    }

    #[test]
    fn unfamiliar_yaml_is_never_misread() {
        seeded(500)
            .run(&yaml([SCALARS, UNFAMILIAR].concat()), |yaml| {
                prop_assert!(
                    matches!(compare(&document(&yaml)), Comparison::Same | Comparison::Refused),
                    "{}",
                    document(&yaml)
                );
                Ok(())
            })
            .unwrap();
        for text in ["items: [{reason: A}]\n", "items:\n- # note\n  late\n", "items:\n- \n  late\n"] {
            assert_eq!(compare(text), Comparison::Refused, "{text}");
        }
    }

    /// Reads `fixtures/`, and each `.tar.gz` under the folder that `MUSTREAD_GATHERS` names.
    #[test]
    fn every_object_file_of_the_gathers_is_read_as_the_library_reads_it() {
        let mut same = 0;
        let mut check = |path: &str, text: &str| match compare(text) {
            Comparison::Same => same += 1,
            Comparison::Refused => {}
            other => panic!("{path}: {other:?}"),
        };
        let folders = [
            Some(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures").into()),
            std::env::var_os("MUSTREAD_GATHERS"),
        ];
        for file in folders.into_iter().flatten().flat_map(walkdir::WalkDir::new) {
            let path = file.unwrap().into_path().to_string_lossy().into_owned();
            if path.ends_with(".yaml") {
                check(&path, &std::fs::read_to_string(&path).unwrap());
            } else if path.ends_with(".tar.gz") {
                let mut archive =
                    tar::Archive::new(flate2::read::GzDecoder::new(std::fs::File::open(&path).unwrap()));
                for mut member in archive.entries().unwrap().map(Result::unwrap) {
                    let (name, mut text) = (member.path().unwrap().display().to_string(), String::new());
                    if name.ends_with(".yaml") && member.read_to_string(&mut text).is_ok() {
                        check(&name, &text);
                    }
                }
            }
        }
        println!("{same} files were read by both readers");
        assert!(same > 0);
    }
}
