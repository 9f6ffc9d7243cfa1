//! The words by which programs tell of trouble.

use std::sync::LazyLock;

use regex::Regex;

use crate::parse::paste::row::pattern;

/// Each of the alternatives as a word of its own, and not as a part of a name or a path.
pub fn any_word(words: &str) -> Regex {
    pattern(&format!(r#"(?i-u)(?:^|[ \t"'`(\[<{{*:=|,])(?:{words})(?:$|[ \t"'`)\]>}}*:,;!|\\]|\.(?: |$))"#))
}

static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    any_word(concat!(
        r"err(?:o|ors?)?|fail(?:s|ed|ing|ures?)?|fatal?|ftl|panic|[a-z.]*exception|cannot|(?:can|could|did|does)(?:n't| not)|",
        r"unable|denied|refused|rejected|forbidden|unauthorized|invalid|unsupported|unexpected|illegal|missing|",
        r"unhealthy|degraded|unavailable|unreachable|unbound|unschedulable|insufficient|exceeded|exhausted|expired|",
        r"timed? ?out|corrupt\w*|mismatch|conflict|crash\w*|killed|evicted|\w*back-?off|segfault|stopped posting|EOF|",
        r"not (?:yet )?(?:found|ready|available|stable|healthy|running|supported|allowed|permitted|set|valid)|\w*not-?ready|",
        r"no (?:such|route|space|\w+ (?:\w+ ){0,2}(?:found|available|left))|already (?:exists|in use)|out of memory|",
        r"too many|status=[1-9]\S*|exit code:? +[1-9]\d*|restart counter is at \d\d+",
    ))
});
static WAIT: LazyLock<Regex> =
    LazyLock::new(|| any_word("wait(?:ing)?|pending|progressing|retry(?:ing)?|still|unknown|took|slow"));
static NO_FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?i-u)(?:\bno|\b0|without|ignor\w+)[ -](?:\w+ )?(?:errors?|fail\w+|unhealthy|degraded|unavailable)|"#,
        r#"(?:err\w*|fail\w+|unreachable|unavailable|degraded)"?[=:] *(?:0|<?nil>?|<none>|null|false|""|\[\])|"#,
        r#"err\w*, output: <nil>|time-?out"?[=: ] *"?\d|(?:level|policy|severity)"?: "?\w+"?,?$"#,
    ))
});
static SUCCESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:successfully|omplete|^Done)!|^Started the .* cluster"));

pub fn is_failure(words: &str) -> bool {
    FAILURE.is_match(words) && FAILURE.is_match(&NO_FAILURE.replace_all(words, ""))
}

pub fn is_wait(words: &str) -> bool {
    WAIT.is_match(words)
}

/// What a run met on its way there was no trouble.
pub fn is_success(words: &str) -> bool {
    SUCCESS.is_match(words)
}
