//! Single stages on generated text: `cargo bench --features internals --bench stages`.

#[expect(dead_code, reason = "the stages need the text, and no archive")]
#[path = "gather/generate.rs"]
mod generate;

use divan::Bencher;
use divan::counter::BytesCount;
use generate::Shape;
use mustread::internals;

fn text(shape: Shape) -> String {
    let mut bytes = Vec::new();
    generate::content(shape, 4_000_000, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn over<T>(bencher: Bencher<'_, '_>, shape: Shape, work: impl Fn(&str) -> T) {
    let text = text(shape);
    bencher.counter(BytesCount::of_str(&text)).bench_local(|| work(&text));
}

#[divan::bench]
fn tokenize(bencher: Bencher<'_, '_>) {
    over(bencher, Shape::Cluster, |text| internals::tokenize(text.as_bytes()));
}

#[divan::bench]
fn parse_journal(bencher: Bencher<'_, '_>) {
    over(bencher, Shape::Cluster, |text| internals::parse_journal(text.as_bytes()));
}

#[divan::bench]
fn read_yaml_quickly(bencher: Bencher<'_, '_>) {
    over(bencher, Shape::Events, |text| internals::read_yaml_quickly(text).unwrap());
}

#[divan::bench]
fn read_yaml_with_library(bencher: Bencher<'_, '_>) {
    over(bencher, Shape::Events, |text| internals::read_yaml_with_library(text).unwrap());
}

#[divan::bench]
fn build_timelines(bencher: Bencher<'_, '_>) {
    let text = text(Shape::Cluster);
    let parsed = internals::parse_journal(text.as_bytes());
    bencher.counter(BytesCount::of_str(&text)).bench_local(|| internals::build_timelines(&parsed));
}

fn main() {
    divan::main();
}
